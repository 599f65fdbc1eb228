// Reviewing records. The page shows only what the server has saved, and actions run strictly in turn.

import { call } from "./api.js";
import { fill, h, notify } from "./dom.js";
import { fields, menu } from "./fields.js";
import { badge, Queue } from "./queue.js";
import { t } from "./strings.js";
import { highlighted, selected } from "./text.js";

const stateOf = ({ entities, status, reviewed }) => ({ entities, status, reviewed });

function legend() {
  const keys = { keyAccept: ["Enter"], keyMove: ["↑", "↓"], keyLabel: ["1–9"], keyRemove: ["Del"], keyUndo: ["Ctrl+Z"] };
  return h("div.legend", {}, Object.entries(keys).map(([action, own]) => h("small", {}, own.map((key) => h("kbd", {}, key)), t(action))));
}

// Returns what to call when the batch has more records.
export async function showReview(body, context, first) {
  const { batch, schema, path, signal } = context;
  let history = []; // for undo: a record's number and its state before a change
  const revisions = new Map(); // the revision at which this window last saved each record
  let record = null;
  let picked = null;
  let started = false;
  let last = Promise.resolve();

  const run = (action) => (last = last.then(action).catch((error) => notify(error.message)));
  const open = async (number) => draw(number && (await call("GET", `${path}/records/${number}`)));
  const queue = new Queue(context, run, open);
  const [reader, side] = [h("article.reader"), h("aside.side")];
  fill(body, h("div.review", {}, queue.element, reader, side));

  async function save(number, revision, state) {
    try {
      record = await call("PUT", `${path}/records/${number}`, { revision, ...state });
    } catch (error) {
      if (error.status === 409) history = history.filter((step) => step.number !== number);
      await (error.status === 409 ? open(number) : draw(record));
      throw new Error(error.status === 409 ? t("conflict") : t("notSaved") + error.message);
    }
    notify();
    revisions.set(number, record.revision);
    context.refresh();
  }

  async function apply(edit) {
    const [{ number, revision }, before] = [record, stateOf(record)];
    const ours = revisions.get(number);
    await save(number, revision, { ...before, ...edit(record) });
    // If another window saved in between, undoing past this point would undo its work unseen.
    if (revision !== ours) history = history.filter((step) => step.number !== number);
    history.push({ number, before });
    draw(record);
  }

  // A change is for the record that was on show when it was asked for.
  function change(edit) {
    const number = record?.number;
    run(() => number && number === record?.number && apply(edit));
  }

  function accept() {
    const number = record?.number;
    run(async () => {
      if (!number || number !== record?.number) return; // a key held down accepts nothing unseen
      if (!record.reviewed) await apply(() => ({ reviewed: true }));
      await queue.step(1);
    });
  }

  const undo = () => run(async () => {
    if (!history.length) return;
    const { number, before } = history.at(-1);
    await save(number, revisions.get(number), before);
    history.pop();
    draw(record);
  });

  function pick(span, anchor) {
    unpick();
    const isPicked = (entity) => entity.start === span.start && entity.end === span.end && entity.label === span.label;
    const sameValue = (entity) => entity.label === span.label && entity.text === span.text;
    // A new entity replaces what it overlaps, except one of another label that nests with it.
    const staysBeside = (label) => (entity) => {
      const nests = (entity.start - span.start) * (entity.end - span.end) <= 0 && (entity.start !== span.start || entity.end !== span.end);
      return entity.end <= span.start || entity.start >= span.end || (schema.may_nest && nests && entity.label !== label);
    };
    const actions = {
      label: (label) => change(({ entities }) => ({ entities: [...entities.filter(staysBeside(label)), { start: span.start, end: span.end, label }] })),
      remove: () => change(({ entities }) => ({
        entities: entities.filter((entity) => (span.label ? !isPicked(entity) : entity.end <= span.start || entity.start >= span.end)),
      })),
      set: (field, value) => change(({ entities }) => ({
        entities: entities.map((entity) => (field.is_shared ? sameValue(entity) : isPicked(entity))
          ? { ...entity, attributes: { ...entity.attributes, [field.key]: value } } : entity),
      })),
    };
    const element = body.appendChild(menu(span, context, actions));
    const { left, top, bottom } = anchor.getBoundingClientRect();
    element.style.left = `${Math.max(8, Math.min(left, innerWidth - element.offsetWidth - 8))}px`;
    element.style.top = `${bottom + element.offsetHeight + 16 < innerHeight ? bottom + 8 : Math.max(8, top - element.offsetHeight - 8)}px`;
    if (span.label) reader.querySelector(`[data-start="${span.start}"][data-end="${span.end}"]`)?.classList.add("picked");
    picked = { element, actions };
  }

  function unpick() {
    const element = picked?.element;
    picked = null;
    if (element?.contains(document.activeElement)) document.activeElement.blur(); // which saves what was typed
    element?.remove();
    reader.querySelector(".picked")?.classList.remove("picked");
  }

  function draw(latest) {
    const scrolled = reader.querySelector(`.page[data-number="${latest?.number}"]`)?.scrollTop ?? 0;
    record = latest;
    unpick();
    queue.mark(record);
    if (!record) return [fill(reader, batch.state !== "running" && h("p.empty", {}, t("nothing"))), fill(side)];
    if (!signal.aborted) window.history.replaceState(null, "", `#/${batch.id}/${record.number}`);
    const facts = Object.entries(record.meta).filter(([, value]) => value !== null).slice(0, 12)
      .map(([key, value]) => h("span", {}, h("small", {}, key), typeof value === "object" ? JSON.stringify(value) : `${value}`));
    const heading = h("header", {}, h("h2", {}, t("record", record.id)), badge(record), record.revision > 0 && h("small.saved", {}, `✓ ${t("saved")}`));
    const page = h("div.card.page", { "data-number": record.number }, heading, h("div.facts", {}, facts), highlighted(record, context, pick));
    fill(reader, page, legend());
    page.scrollTop = scrolled;
    const button = (key, onclick, disabled) => h("button", { name: key, onclick, disabled }, t(key));
    fill(side, fields(record, context, { change, pick }), h("div.actions", {},
      h("button.primary", { name: "accept", onclick: accept }, t("accept"), h("kbd", {}, "Enter")),
      button("undo", undo, !history.length),
      record.reviewed && button("reopen", () => change(() => ({ reviewed: false }))),
      record.corrected && button("reset", () => change(({ original }) => original))));
  }

  for (const kind of ["mousedown", "keydown"]) addEventListener(kind, () => (started = true), { signal });
  addEventListener("mousedown", ({ target }) => picked?.element.contains(target) || unpick(), { signal });
  addEventListener("mouseup", () => {
    const span = !picked && selected(reader.querySelector(".text"));
    if (span) pick(span, span.anchor);
  }, { signal });
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Escape") return unpick();
    if (target.matches("input, select, textarea") || target.closest("dialog") || event.altKey) return;
    if (key === "Enter" && (event.repeat || target.matches(":is(button, a, summary):focus-visible"))) return;
    const label = picked && batch.labels[key - 1];
    const plain = {
      Enter: accept,
      ArrowDown: () => run(() => queue.step(1)),
      ArrowUp: () => run(() => queue.step(-1)),
      Delete: picked?.actions.remove,
      Backspace: picked?.actions.remove,
    };
    const action = event.ctrlKey || event.metaKey ? key === "z" && undo : label ? () => picked.actions.label(label) : plain[key];
    if (!action) return;
    event.preventDefault();
    action();
  }, { signal });

  const grown = () => run(async () => {
    await queue.load();
    // Until its user starts, the page follows the head of the queue as flagged records arrive.
    if (!record || !started) await open(first ?? queue.lines[0]?.number ?? null);
    started ||= Boolean(first);
    first = null;
  });
  await grown();
  return grown;
}
