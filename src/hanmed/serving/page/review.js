// Reviewing records. The page shows only what the server has saved, and actions run strictly in turn.

import { call } from "./api.js";
import { fill, float, h, once, update } from "./dom.js";
import { unedited, withAttribute, withMark, withoutSpan } from "./edits.js";
import { legend, listenToKeys } from "./keys.js";
import { isRefusalUnseen, notify, pointAtRefusal, refuse } from "./notices.js";
import { panel } from "./panel.js";
import { patient } from "./patient.js";
import { picker } from "./picker.js";
import { badges, Queue } from "./queue.js";
import { Saver } from "./saving.js";
import { both, isChinese, t } from "./strings.js";
import { highlighted, rangeOf, selected } from "./text.js";

// Returns what to call when the batch has more records.
export async function showReview(body, context, first) {
  const { batch, schema, path, signal, memory } = context;
  let record = null;
  let picked = null; // the open menu, and what it can do
  let shown = null; // the span that was last jumped to
  let tab = "report";
  let started = Boolean(first ?? memory.number);
  let last = Promise.resolve();

  const run = (action) => (last = last.then(action).catch((error) => notify(error.message)));
  const fetched = (number) => call("GET", `${path}/records/${number}`);
  const open = async (number, absence) => draw(number && (await fetched(number)), absence);
  const [queue, saver] = [new Queue(context, run, open), new Saver(context)];
  const [reader, side] = [h("article.reader"), h("aside.side")];
  fill(body, h("div.review", {}, queue.element, reader, side));

  // An action is for the record that was on show when it was asked for.
  function onThisRecord(action, otherwise) {
    const number = record?.number;
    run(() => number && (number === record?.number ? action() : otherwise?.()));
  }

  async function save(change) {
    const saved = await saver.save(record, change);
    await draw(saved ?? (await fetched(record.number)));
    return saved;
  }

  function change(edit) {
    const overtaken = () => refuse(both("overtaken"));
    onThisRecord(() => {
      try {
        return save({ edits: edit(record) });
      } catch {
        return overtaken(); // what it was about has gone
      }
    }, overtaken);
  }

  const accept = () => onThisRecord(async () => {
    if (isRefusalUnseen()) return pointAtRefusal();
    if (!record.reviewed && !(await save({ reviewed: true }))) return;
    if (await queue.step(1)) return;
    const skipped = await queue.firstOpen();
    await open(skipped, batch.state === "running" ? "waiting" : "finished");
    if (skipped) notify(t("skipped"));
  });

  const undo = () => run(async () => memory.history.length && open(await saver.undo()));

  // Each click on the same value goes on to its next mention.
  function jump(spans) {
    shown = spans[(spans.findIndex(({ start }) => start === shown?.start) + 1) % spans.length];
    const range = rangeOf(reader.querySelector(".text"), shown);
    CSS.highlights?.set("evidence", new Highlight(range));
    bringIntoView(range);
  }

  function bringIntoView(target) {
    const page = reader.querySelector(".page");
    const [box, frame] = [target.getBoundingClientRect(), page.getBoundingClientRect()];
    if (box.top < frame.top || box.bottom > frame.bottom) page.scrollTop += box.top - frame.top - frame.height / 3;
  }

  // It waits for a save that the same click began, which would close it.
  const pick = (span) => onThisRecord(() => {
    unpick();
    const label = (own) => change((latest) => withMark(latest, span, own, schema.may_nest));
    const actions = {
      label,
      labelAt: (at) => batch.labels[at] && label(batch.labels[at]),
      remove: () => change((latest) => withoutSpan(latest, span)),
      set: (field, value) => change((latest) => withAttribute(latest, span, field, value)),
    };
    const entity = record.entities.find(({ start, end, label }) => start === span.start && end === span.end && label === span.label);
    const range = rangeOf(reader.querySelector(".text"), span);
    picked = { ...actions, element: body.appendChild(picker(entity ?? span, context, actions)) };
    bringIntoView(range);
    float(picked.element, range.getBoundingClientRect());
    CSS.highlights?.set("evidence", new Highlight(range));
  });

  function unpick() {
    const element = picked?.element;
    picked = null;
    if (element?.contains(document.activeElement)) document.activeElement.blur(); // which saves what was typed
    element?.remove();
    if (element) CSS.highlights?.clear();
  }

  function drawReport(isNew) {
    const facts = Object.entries(record.meta).filter(([, value]) => value !== null).slice(0, 12)
      .map(([key, value]) => h("span", {}, h("small", {}, key), typeof value === "object" ? JSON.stringify(value) : `${value}`));
    const heading = h("header", {}, h("h2", {}, t("record", record.id)), badges(record, schema), record.revision > 0 && h("small.saved", {}, `✓ ${t("saved")}`));
    update(reader, h("div.card.page", { "data-key": record.number }, heading, h("div.facts", {}, facts), highlighted(record, context, pick)), legend());
    const finding = isNew && reader.querySelector("mark");
    if (finding) bringIntoView(finding);
  }

  async function drawSide() {
    const hasPatients = schema.has_patients && batch.patient_column;
    const merged = hasPatients && tab === "patient" && (await call("GET", `${path}/records/${record.number}/patient?chinese=${isChinese()}`));
    const tabButton = (key) => h("button.quiet", { name: key, "aria-pressed": key === tab, onclick: () => onThisRecord(() => drawSide((tab = key))) }, t(key));
    const button = (key, action, disabled = false) => h("button", { name: key, onclick: once(action), disabled }, t(key));
    const content = merged ? patient(merged, record, schema, (number) => run(() => open(number))) : panel(record, context, { change, pick, jump });
    update(side, hasPatients && h("div.filters", {}, ["report", "patient"].map(tabButton)), h("div.fields", { "data-key": `${tab} ${record.number}` }, content),
      h("div.actions", {},
        h("button.primary", { name: "accept", onclick: once(accept) }, t("accept"), h("kbd", {}, "Enter")),
        button("undo", undo, !memory.history.length),
        record.reviewed && button("reopen", () => onThisRecord(() => save({ reviewed: false }))),
        record.corrected && button("reset", () => change(unedited))));
  }

  async function draw(latest, absence = "nothing") {
    if (signal.aborted) return;
    const isNew = latest?.number !== record?.number;
    record = latest;
    unpick();
    CSS.highlights?.clear();
    if (isNew) notify();
    shown = null;
    queue.mark(record);
    history.replaceState(null, "", `#/${batch.id}${record ? `/${record.number}` : ""}`);
    if (record) return drawSide(drawReport(isNew));
    const canUndo = absence !== "nothing" && h("button", { name: "undo", onclick: once(undo) }, t("undo"));
    update(reader, h("div.empty", {}, h("p", {}, t(batch.state === "running" ? "waiting" : absence)), canUndo));
    update(side);
  }

  for (const kind of ["mousedown", "keydown"]) addEventListener(kind, () => (started = true), { signal });
  addEventListener("mousedown", ({ target }) => picked?.element.contains(target) || target.closest(".options") || unpick(), { signal });
  addEventListener("mouseup", () => {
    const span = !picked && selected(reader.querySelector(".text"));
    if (span) pick(span);
  }, { signal });
  const scroll = (by) => {
    const page = reader.querySelector(".page");
    page?.scrollBy(0, 0.85 * by * page.clientHeight);
  };
  listenToKeys({ accept, undo, scroll, step: (by) => run(() => queue.step(by)), escape: unpick, picked: () => picked }, signal);

  first ??= memory.number;
  const grown = () => run(async () => {
    const wanted = first;
    first = null;
    await queue.load();
    // Until its user starts, the page follows the head of the queue as flagged records arrive.
    if (!record || !started) await open(wanted ?? queue.lines[0]?.number, batch.reviewed === batch.records ? "finished" : "nothing");
  });
  await grown();
  return grown;
}
