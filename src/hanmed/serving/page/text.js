// A record's text with its entities highlighted. Offsets count code points, and JavaScript's strings do not.

import { h, hue } from "./dom.js";

export function highlighted(record, labels, name, pick) {
  const characters = [...record.text];
  const between = (start, end) => characters.slice(start, end).join("");
  const parts = record.entities.map((entity, number) => {
    const onclick = ({ target }) => getSelection().isCollapsed && pick(entity, target);
    const mark = h("mark", { "--hue": hue(labels, entity.label), "data-start": entity.start, title: name(entity.label), onclick }, entity.text);
    mark.classList.toggle("doubtful", entity.attributes.certainty === "suspected");
    mark.classList.toggle("negated", entity.attributes.negated === true);
    return [between(record.entities[number - 1]?.end ?? 0, entity.start), mark];
  });
  return h("div.text", { lang: "zh" }, parts, between(record.entities.at(-1)?.end ?? 0));
}

// What the user has selected within `element`, without white space at its ends.
export function selected(element) {
  const selection = getSelection();
  if (!element || selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(element)) return null;
  const range = selection.getRangeAt(0).cloneRange();
  if (!element.contains(range.startContainer)) range.setStart(element, 0);
  if (!element.contains(range.endContainer)) range.setEnd(element, element.childNodes.length);
  const before = new Range();
  before.setStart(element, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const chosen = range.toString();
  const start = [...before.toString()].length + chosen.length - chosen.trimStart().length;
  return chosen.trim() ? { start, end: start + [...chosen.trim()].length, anchor: range } : null;
}
