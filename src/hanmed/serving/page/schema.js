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

// Each value that a control offers, with its text, or null if they are typed in.
export function options(field) {
  if (field.codes) return field.codes.map(([code, name]) => [code, `${code} ${name}`]);
  const values = field.kind === "bool" ? [true, false] : Object.keys(field.choices);
  const mayBeEmpty = !field.is_required && field.usual === null;
  return values.length ? [...values, ...(mayBeEmpty ? [null] : [])].map((value) => [value, spelt(field, value)]) : null;
}

// What was typed as a value of the field, or undefined if it is none.
export function parsed(field, typed) {
  const plain = field.pattern || field.kind !== "str" ? typed.normalize("NFKC").replace(/\s/g, "") : typed;
  const items = field.many ? plain.replace(new RegExp(`${field.unit}$`), "").split(/[×xX*,]/) : [plain];
  const isValid = (item) => item && new RegExp(`^(?:${field.pattern || "[^]*"})$`).test(item) && (field.kind === "str" || Number.isFinite(Number(item)));
  const values = items.map((item) => (field.kind === "str" ? item : Number(item)));
  return items.every(isValid) ? (field.many ? values : values[0]) : undefined;
}

export const styles = (schema, entity) =>
  schema.attributes.filter((field) => field.style && ![undefined, null, field.usual].includes(entity.attributes[field.key])).map((field) => field.style);

// A user's own labels keep their spelling.
export const labelName = (schema, label) => (Object.hasOwn(schema.labels, label) ? say(schema.labels[label]) : label);
