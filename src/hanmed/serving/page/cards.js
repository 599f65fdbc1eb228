// A record's values as cards that can be corrected: each tumour, or an insert's product.

import { control } from "./controls.js";
import { h, once } from "./dom.js";
import { withoutRecord, withRecord, withValue } from "./edits.js";
import { spelt } from "./schema.js";
import { say, t } from "./strings.js";

const hasParts = (field) => Array.isArray(field.kind);
const isEmpty = (value) => value === null || value === undefined || value.length === 0;

// Where the text shows a value: at its entities, or else where it is written.
function evidenceOf(record, numbers, value) {
  if (numbers?.length) return numbers.map((number) => record.entities[number]);
  const at = typeof value === "string" && value.length > 1 ? record.text.indexOf(value) : -1;
  const start = [...record.text.slice(0, Math.max(at, 0))].length;
  return at < 0 ? [] : [{ start, end: start + [...value].length }];
}

// A value that its task has no way to correct.
const shownOnly = (field, value) => !isEmpty(value) && h("dl.merged", { "data-value": field.key }, h("dt", {}, say(field.name)), h("dd", {}, spelt(field, value)));

export function cards(record, field, { change, jump }) {
  if (!record.edits.amendments[field.key]) return shownOnly(field, record[field.key]);

  function link(text, spans) {
    return h("button.quiet.evidence", { disabled: !spans.length, title: spans.length ? t("evidence") : "", tabIndex: -1, onclick: () => jump(spans) }, text);
  }

  function input(path, amendment, part, value, spans) {
    const set = (own) => change((latest) => withValue(latest, path, amendment.id, part, own));
    return control(part, value, set, { onclick: () => spans.length && jump(spans.slice(0, 1)) });
  }

  const remove = (path, { id }, text, title = "") =>
    h("button.quiet.remove", { title, "aria-label": title || text, onclick: once(() => change((latest) => withoutRecord(latest, path, id))) }, text);

  // Its first value is typed or chosen, and so adds it.
  function adder(path, list, first) {
    const add = (value) => change((latest) => withRecord(latest, path, { [first.key]: value }));
    return control({ ...first, is_required: false }, null, add, { name: `add-${list.key}`, placeholder: t("add", say(list.name)) });
  }

  function listed(path, list, records, amendments) {
    const rows = records.map((own, at) => {
      const spans = evidenceOf(record, amendments[at].evidence[""], own[list.kind[0].key]);
      const labelled = (part) => h("label", {}, h("small", {}, say(part.name)), input(path, amendments[at], part, own[part.key], spans));
      return h("li", { "data-key": amendments[at].id }, list.kind.map(labelled), remove(path, amendments[at], "×", t("remove")));
    });
    return h("div.list", { "data-value": list.key }, h("h3", {}, say(list.name)), h("ul", {}, rows), adder(path, list, list.kind[0]));
  }

  function card(own, at, every) {
    const [path, amendment] = [[field.key], record.edits.amendments[field.key][at]];
    const parts = field.kind.filter((part) => part.is_brief);
    const row = (part) => {
      const spans = evidenceOf(record, isEmpty(own[part.key]) ? [] : amendment.evidence[part.key], own[part.key]);
      const name = `${say(part.name)}${part.key in amendment.values ? " ✎" : ""}`;
      return h("div.row", { "data-key": part.key }, link(name, spans), input(path, amendment, part, own[part.key], spans));
    };
    const lists = parts.filter(hasParts).map((part) =>
      amendment.lists[part.key] ? listed([...path, amendment.id, part.key], part, own[part.key], amendment.lists[part.key]) : shownOnly(part, own[part.key]));
    const title = h("h2", {}, say(field.name), every.length > 1 && ` ${at + 1}`);
    return h("section.values", { "data-value": field.key, "data-key": `${field.key} ${amendment.id}` },
      h("header", {}, title, field.many && remove(path, amendment, t("removeCard"))), parts.filter((part) => !hasParts(part)).map(row), lists);
  }

  const records = field.many ? record[field.key] : [record[field.key]];
  return [records.map(card), field.many && adder([field.key], field, field.kind.find((part) => part.codes) ?? field.kind[0])];
}
