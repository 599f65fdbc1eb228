// A record's text with its entities highlighted. Offsets count code points, and JavaScript's strings do not.

import { h, hue } from "./dom.js";
import { styles } from "./schema.js";

export function highlighted(record, { batch, schema, name }, pick) {
  const characters = [...record.text];
  const waiting = record.entities.map((entity) => ({ entity, start: entity.start })).sort((a, b) => b.start - a.start || a.entity.end - b.entity.end);

  // The text from `at` to `end`. An entity that reaches past `end` goes on in another mark.
  function within(at, end) {
    const parts = [];
    while (waiting.length && waiting.at(-1).start < end) {
      const { entity, start } = waiting.pop();
      const last = Math.min(entity.end, end);
      if (last < entity.end) waiting.splice(waiting.findLastIndex((other) => other.start > last) + 1, 0, { entity, start: last });
      const onclick = (event) => {
        event.stopPropagation();
        if (getSelection().isCollapsed) pick(entity);
      };
      const properties = { "--hue": hue(batch.labels, entity.label), "data-start": entity.start, "data-end": entity.end, title: name(entity.label), onclick };
      parts.push(characters.slice(at, start).join(""), h(["mark", ...styles(schema, entity)].join("."), properties, within(start, last)));
      at = last;
    }
    return [parts, characters.slice(at, end).join("")];
  }
  return h("div.text", { lang: "zh" }, within(0, characters.length));
}

// A span of the text that `element` holds.
export function rangeOf(element, { start, end }) {
  const [range, nodes] = [new Range(), document.createTreeWalker(element, NodeFilter.SHOW_TEXT)];
  for (let at = 0; at < end && nodes.nextNode(); ) {
    const characters = [...nodes.currentNode.data];
    const place = (offset) => [nodes.currentNode, characters.slice(0, offset - at).join("").length];
    if (at <= start) range.setStart(...place(start));
    range.setEnd(...place(end));
    at += characters.length;
  }
  return range;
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
  return chosen.trim() ? { start, end: start + [...chosen.trim()].length } : null;
}
