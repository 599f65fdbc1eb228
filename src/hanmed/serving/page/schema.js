// A batch's schema, which says what its results hold and how to show them.

import { say, t } from "./strings.js";

// A value for a person, given its field.
export function spelt(field, value) {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) {
    const items = value.map((own) => spelt({ ...field, unit: "" }, own));
    return field.unit && items.length ? `${items.join(" × ")} ${field.unit}` : items.join(", ");
  }
  if (Array.isArray(field.kind)) return field.kind.filter((part) => part.is_brief).map((part) => brief(part, value[part.key])).filter(Boolean).join(" ");
  if (field.kind === "bool") return t(value ? "yes" : "no");
  return field.choices[value] ? say(field.choices[value]) : `${value} ${field.unit}`.trim();
}

// The same, or nothing if it goes without saying.
export function brief(field, value) {
  if (value === field.usual) return "";
  return value === true ? say(field.name) : spelt(field, value);
}

// The values that a control offers, or null if they are typed in.
export function options(field) {
  if (field.kind === "bool") return field.usual === null ? [null, false, true] : [false, true];
  const choices = Object.keys(field.choices);
  return choices.length ? [...(field.usual === null ? [null] : []), ...choices] : null;
}

export const styles = (schema, entity) =>
  schema.attributes.filter((field) => field.style && ![undefined, null, field.usual].includes(entity.attributes[field.key])).map((field) => field.style);

// A user's own labels keep their spelling.
export const labelName = (schema, label) => (Object.hasOwn(schema.labels, label) ? say(schema.labels[label]) : label);
