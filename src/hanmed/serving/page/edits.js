// Each function gives the edits that a record should have next. The server makes the document of them.

const isAt = (span) => (other) => other.start === span.start && other.end === span.end && other.label === span.label;
const overlaps = (span) => (other) => other.start < span.end && span.start < other.end;

// A mark for each of its entities, in their order, with the attributes that were set by hand.
const marksOf = ({ entities, edits }) =>
  entities.map(({ start, end, label }) => ({ start, end, label, attributes: edits.marks?.find(isAt({ start, end, label }))?.attributes ?? {} }));

export const unedited = () => ({ marks: null, amendments: {}, status: null });

export const without = (record, test) => ({ ...record.edits, marks: marksOf(record).filter((_, at) => !test(record.entities[at], at)) });

export const withoutSpan = (record, span) => without(record, span.label ? isAt(span) : overlaps(span));

// Ready for something to be added. What she put away with the status "none" then stays away.
function withRoom(record) {
  const edits = structuredClone(record.edits);
  if (edits.status !== "none") return edits;
  for (const amendment of Object.values(edits.amendments).flat()) amendment.is_removed = true;
  return { ...edits, marks: [], status: null };
}

// A new mark replaces what it overlaps, and takes over what was set on that. But one of another label may nest with it.
export function withMark(record, { start, end }, label, mayNest) {
  const nests = (other) => (other.start - start) * (other.end - end) <= 0 && (other.start !== start || other.end !== end);
  const isReplaced = (other) => overlaps({ start, end })(other) && !(mayNest && nests(other) && other.label !== label);
  const marks = marksOf(record);
  const attributes = Object.assign({}, ...marks.filter(isReplaced).map((mark) => mark.attributes));
  return { ...withRoom(record), marks: [...marks.filter((mark) => !isReplaced(mark)), { start, end, label, attributes }] };
}

export function withAttribute(record, span, field, value) {
  const isMeant = field.is_shared ? (entity) => entity.label === span.label && entity.text === span.text : isAt(span);
  const marks = marksOf(record).map((mark, at) => (isMeant(record.entities[at]) ? { ...mark, attributes: { ...mark.attributes, [field.key]: value } } : mark));
  return { ...record.edits, marks };
}

// A path leads to a list of amendments: a value's key, then for each step down an amendment's id and another key.
function atPath(record, [key, ...rest]) {
  const edits = withRoom(record);
  let list = (edits.amendments[key] ??= []);
  for (let at = 0; at < rest.length; at += 2) list = list.find(({ id }) => id === rest[at]).lists[rest[at + 1]];
  return [edits, list];
}

export function withValue(record, path, id, field, value) {
  const [edits, list] = atPath(record, path);
  const { values } = list.find((own) => own.id === id);
  delete values[field.key]; // the latest must come last, since one value can change another
  values[field.key] = value;
  return field.decides_status ? { ...edits, status: null } : edits;
}

export function withRecord(record, path, values) {
  const [edits, list] = atPath(record, path);
  list.push({ id: Math.max(0, ...list.map(({ id }) => id)) + 1, values, is_added: true });
  return edits;
}

// Its marks go with it. Those of its lists, such as its metastases, stay if another record can take them.
export function withoutRecord(record, path, id) {
  const [edits, list] = atPath(record, path);
  const amendment = list.find((own) => own.id === id);
  amendment.is_removed = true;
  const { "": whole = [], ...ofValues } = amendment.evidence;
  const isInherited = Object.keys(amendment.lists).length > 0 && list.some((own) => !own.is_removed);
  const gone = isInherited ? Object.values(ofValues).flat() : whole;
  const status = path.length === 1 && record[path[0]].length === 1 ? null : edits.status; // the last card takes it along
  return { ...edits, status, marks: gone.length ? without(record, (_, at) => gone.includes(at)).marks : edits.marks };
}
