// The values beside the text, and the menu that labels a span or changes an entity.

import { h, hue, select } from "./dom.js";
import { brief, options, spelt } from "./schema.js";
import { say, t } from "./strings.js";

const details = (schema, { attributes }) =>
  schema.attributes.filter((field) => field.is_brief).map((field) => brief(field, attributes[field.key])).filter(Boolean).join(" · ");

// A document's value: a line for each part of each of its records.
function card(field, value) {
  const line = (own, text) => text && [h("dt", {}, say(own.name)), h("dd", {}, text)];
  const lines = (record) => Array.isArray(field.kind)
    ? field.kind.filter((part) => part.is_brief).map((part) => line(part, spelt(part, record[part.key])))
    : line(field, spelt(field, record));
  const records = Array.isArray(field.kind) && field.many ? value ?? [] : [value];
  return records.filter((record) => record !== null && record !== undefined).map((record) => h("dl.values", { "data-value": field.key }, lines(record)));
}

export function fields(record, { batch, schema, name }, { change, pick }) {
  const status = record.status && h("label.status", {}, h("h3", {}, t(":status")),
    select("status", Object.entries(schema.statuses).map(([key, own]) => [key, say(own)]), record.status, (chosen) => change(() => ({ status: chosen }))));
  const groups = batch.labels.map((label) => {
    const mentions = record.entities.filter((entity) => entity.label === label);
    const firsts = [...new Map(mentions.reverse().map((entity) => [entity.text, entity])).values()].sort((a, b) => a.start - b.start);
    const chips = firsts.map((entity) => {
      const remove = () => change(({ entities }) => ({ entities: entities.filter((other) => other.label !== label || other.text !== entity.text) }));
      const value = h("button.quiet", { onclick: (event) => pick(entity, event.currentTarget) }, h("b", {}, entity.text), h("small", {}, details(schema, entity)));
      return h("li", {}, value, h("button.quiet.remove", { onclick: remove, title: t("remove"), "aria-label": t("remove") }, "×"));
    });
    const isShown = chips.length > 0 || batch.labels.length <= 6;
    return isShown && h("section", { "--hue": hue(batch.labels, label), "data-label": label }, h("h3", {}, name(label)), h("ul", {}, chips));
  });
  const reasons = [...new Set(record.review_reasons.map(({ en, zh }) => say([en, zh])))].map((text) => h("p.reason", {}, text));
  return h("div.fields", {}, reasons, status, schema.values.map((field) => card(field, record[field.key])), groups);
}

// `span` is an entity, or a stretch of text that has no label yet.
export function menu(span, { batch, schema, name }, { label, remove, set }) {
  const labels = batch.labels.map((own, number) =>
    h("button.quiet", { "--hue": hue(batch.labels, own), name: own, "aria-pressed": own === span.label, onclick: () => label(own) },
      name(own), number < 9 && h("kbd", {}, `${number + 1}`)));
  const isEditable = (field) => field.key in (span.attributes ?? {}) && !field.many && !Array.isArray(field.kind);
  const controls = schema.attributes.filter(isEditable).map((field) => {
    const [{ key, kind }, value] = [field, span.attributes[field.key]];
    const typed = (text) => (text === "" ? null : kind === "str" ? text : Number(text));
    const control = options(field)
      ? select(key, options(field).map((own) => [JSON.stringify(own), spelt(field, own) || "–"]), JSON.stringify(value), (chosen) => set(field, JSON.parse(chosen)))
      : h("input", { name: key, type: kind === "str" ? "text" : "number", value: value ?? "", spellcheck: false, onchange: ({ target }) => set(field, typed(target.value.trim())) });
    return h("label", {}, h("small", {}, say(field.name)), control);
  });
  const origin = span.score === null ? t("added") : t("score", `${Math.round(100 * span.score)}%`);
  const foot = span.label && h("div.foot", {}, h("small", {}, origin), h("button.quiet.delete", { onclick: remove }, t("remove"), h("kbd", {}, "Del")));
  const element = h("div.card.picker", {}, h("div.labels", {}, labels), controls.length > 0 && h("div.attributes", {}, controls), foot);
  element.classList.toggle("wide", labels.length > 6);
  return element;
}
