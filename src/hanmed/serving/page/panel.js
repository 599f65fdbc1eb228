// What stands beside the text: why it was flagged, its status, its cards and its entities.

import { cards } from "./cards.js";
import { control } from "./controls.js";
import { h, hue, once } from "./dom.js";
import { without } from "./edits.js";
import { brief } from "./schema.js";
import { say, t } from "./strings.js";

function entities(record, { batch, schema, name }, { change, pick }) {
  const details = ({ attributes }) =>
    schema.attributes.filter((field) => field.is_brief).map((field) => brief(field, attributes[field.key])).filter(Boolean).join(" · ");
  return batch.labels.map((label) => {
    const mentions = record.entities.filter((entity) => entity.label === label);
    const firsts = [...new Map(mentions.reverse().map((entity) => [entity.text, entity])).values()].sort((a, b) => a.start - b.start);
    const chips = firsts.map((entity) => {
      const remove = once(() => change((latest) => without(latest, (other) => other.label === label && other.text === entity.text)));
      const value = h("button.quiet", { onclick: () => pick(entity) }, h("b", {}, entity.text), h("small", {}, details(entity)));
      return h("li", { "data-key": entity.text }, value, h("button.quiet.remove", { onclick: remove, title: t("remove"), "aria-label": t("remove") }, "×"));
    });
    const isShown = chips.length > 0 || batch.labels.length <= 6;
    return isShown && h("section.entities", { "--hue": hue(batch.labels, label), "data-label": label, "data-key": label }, h("h3", {}, name(label)), h("ul", {}, chips));
  });
}

function reasons(record, jump) {
  const texts = [...new Set(record.reasons.map(({ en, zh }) => say([en, zh])))];
  return texts.map((text) => {
    const spans = record.reasons.filter(({ en, zh, start }) => say([en, zh]) === text && start !== null);
    return h("button.reason", { disabled: !spans.length, onclick: () => jump(spans) }, text);
  });
}

export function panel(record, context, actions) {
  const { schema } = context;
  const setStatus = (status) => actions.change(({ edits }) => ({ ...edits, status }));
  const hasStatuses = Object.keys(schema.statuses).length > 0;
  const status = record.status && h("label.status", {}, h("h2", {}, t(":status")),
    hasStatuses ? control({ ...schema.status, is_required: true }, record.status, setStatus) : say(schema.status.choices[record.status]));
  const values = schema.values.filter((field) => field.is_brief).map((field) => cards(record, field, actions));
  return [reasons(record, actions.jump), status, values, !schema.has_derived_attributes && entities(record, context, actions)];
}
