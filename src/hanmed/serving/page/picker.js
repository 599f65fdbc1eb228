// The menu that labels a stretch of text, or changes an entity.

import { control } from "./controls.js";
import { h, hue, once } from "./dom.js";
import { say, t } from "./strings.js";

// `span` is an entity, or a stretch of text that has no label yet.
export function picker(span, { batch, schema, name }, { label, remove, set }) {
  const labels = batch.labels.map((own, number) =>
    h("button.quiet", { "--hue": hue(batch.labels, own), name: own, "aria-pressed": own === span.label, onclick: once(() => label(own)) },
      name(own), number < 9 && h("kbd", {}, `${number + 1}`)));
  const isEditable = (field) => !schema.has_derived_attributes && field.key in (span.attributes ?? {}) && !field.many && !Array.isArray(field.kind);
  const controls = schema.attributes.filter(isEditable).map((field) =>
    h("label", {}, h("small", {}, say(field.name)), control(field, span.attributes[field.key], (value) => set(field, value))));
  const origin = span.score === null ? t("added") : t("score", `${Math.round(100 * span.score)}%`);
  const foot = span.label && h("div.foot", {}, h("small", {}, origin), h("button.quiet.delete", { onclick: once(remove) }, t("remove"), h("kbd", {}, "Del")));
  const element = h("div.card.picker", {}, h("div.labels", {}, labels), controls.length > 0 && h("div.attributes", {}, controls), foot);
  element.classList.toggle("wide", labels.length > 6);
  return element;
}
