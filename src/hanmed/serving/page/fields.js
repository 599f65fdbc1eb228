// The values beside the text, and the menu that labels a span or changes an entity.

import { h, hue, select } from "./dom.js";
import { t } from "./strings.js";

const CHOICES = {
  certainty: ["definite", "suspected"],
  laterality: [null, "left", "right", "bilateral"],
  role: [null, "indication", "contraindication", "caution", "adverse_reaction"],
  negated: [false, true],
};
const spell = (value) => (value === null ? "–" : t({ true: "yes", false: "no" }[value] ?? value));

function details({ icd10, mm, certainty, role, negated }) {
  const words = [icd10, mm?.length && `${mm.join(" × ")} mm`, certainty === "suspected" && t(certainty), role && t(role), negated && t("negated")];
  return words.filter(Boolean).join(" · ");
}

export function fields(record, { batch, name }, { change, pick }) {
  const status = record.status && h("label.status", {}, h("h3", {}, t(":status")),
    select("status", ["malignant", "suspected", "treated", "none", "unread"].map((key) => [key, t(key)]), record.status, (chosen) => change(() => ({ status: chosen }))));
  const groups = batch.labels.map((label) => {
    const mentions = record.entities.filter((entity) => entity.label === label);
    const firsts = [...new Map(mentions.reverse().map((entity) => [entity.text, entity])).values()].sort((a, b) => a.start - b.start);
    const chips = firsts.map((entity) => {
      const remove = () => change(({ entities }) => ({ entities: entities.filter((other) => other.label !== label || other.text !== entity.text) }));
      const value = h("button.quiet", { onclick: (event) => pick(entity, event.currentTarget) }, h("b", {}, entity.text), h("small", {}, details(entity.attributes)));
      return h("li", {}, value, h("button.quiet.remove", { onclick: remove, title: t("remove"), "aria-label": t("remove") }, "×"));
    });
    const isShown = chips.length > 0 || batch.labels.length <= 6;
    return isShown && h("section", { "--hue": hue(batch.labels, label), "data-label": label }, h("h3", {}, name(label)), h("ul", {}, chips));
  });
  return h("div.fields", {}, status, groups);
}

// `span` is an entity, or a stretch of text that has no label yet.
export function menu(span, { batch, name }, { label, remove, set }) {
  const labels = batch.labels.map((own, number) =>
    h("button.quiet", { "--hue": hue(batch.labels, own), name: own, "aria-pressed": own === span.label, onclick: () => label(own) },
      name(own), number < 9 && h("kbd", {}, `${number + 1}`)));
  const controls = Object.entries(span.attributes ?? {}).filter(([key]) => key !== "mm").map(([key, value]) => {
    const control = CHOICES[key]
      ? select(key, CHOICES[key].map((own) => [JSON.stringify(own), spell(own)]), JSON.stringify(value), (chosen) => set(key, JSON.parse(chosen)))
      : h("input", { name: key, value: value ?? "", spellcheck: false, onchange: ({ target }) => set(key, target.value.trim() || null) });
    return h("label", {}, h("small", {}, t(key)), control);
  });
  const origin = span.score === null ? t("added") : t("score", `${Math.round(100 * span.score)}%`);
  const foot = span.label && h("div.foot", {}, h("small", {}, origin), h("button.quiet.delete", { onclick: remove }, t("remove"), h("kbd", {}, "Del")));
  const element = h("div.card.picker", {}, h("div.labels", {}, labels), controls.length > 0 && h("div.attributes", {}, controls), foot);
  element.classList.toggle("wide", labels.length > 6);
  return element;
}
