// The control for one value. Enter or leaving it saves what is valid, and Escape saves nothing.

import { fill, float, h } from "./dom.js";
import { refuse } from "./notices.js";
import { options, parsed, spelt } from "./schema.js";
import { both, say } from "./strings.js";

const MOST_OPTIONS = 80;
const list = h("ul.card.options", { role: "listbox", id: "options", onmousedown: (event) => event.preventDefault() });
let open = null; // the options on show, and the place of the highlighted one

const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[\s./]/g, "");

// Those with every word that was typed, or else with all its characters: 乳外上 finds 乳腺外上象限.
function matching(all, typed) {
  const having = (parts) => all.filter(([, text]) => parts.every((part) => folded(text).includes(part)));
  const byWords = having(typed.split(/\s+/).map(folded));
  return byWords.length || !/\p{Script=Han}/u.test(typed) ? byWords : having([...folded(typed).replace(/[左右双侧癌]/g, "")]);
}

function close() {
  list.remove();
  open = null;
}

function show(input, offered, at, choose) {
  const first = Math.max(0, Math.min(at - MOST_OPTIONS / 2, offered.length - MOST_OPTIONS));
  const item = ([value, text], number) => h("li", { role: "option", "aria-selected": first + number === at, onclick: () => choose(input, value) }, text || "–");
  document.body.append(fill(list, offered.slice(first, first + MOST_OPTIONS).map(item)));
  float(list, input.getBoundingClientRect());
  list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "center" });
  open = { offered, at };
}

function leave(input, text) {
  input.value = text;
  input.dataset.typed = "";
  close();
  input.blur();
}

// `set` is called only with a valid value that differs.
export function control(field, value, set, properties = {}) {
  const all = options(field);
  const textOf = (own) => all?.find(([other]) => other === own)?.[1] ?? (Array.isArray(own) ? own.join(" × ") : spelt(field, own));
  const shown = textOf(value ?? null);

  function choose(input, chosen) {
    leave(input, textOf(chosen));
    if (JSON.stringify(chosen) !== JSON.stringify(value ?? null)) set(chosen);
  }

  function commit(input) {
    if (!input.dataset.typed) return leave(input, shown);
    const typed = input.value.trim();
    const exact = all?.filter(([own, text]) => [`${own}`, text, text.replace(/^\S+ /, "")].some((one) => folded(one) === folded(typed)));
    const meant = all ? (exact.length ? exact : matching(all, typed)) : [];
    const found = !typed && !field.is_required ? null : all ? (meant.length === 1 ? meant[0][0] : undefined) : parsed(field, typed);
    if (found !== undefined) return choose(input, found);
    leave(input, shown);
    const cause = all ? "chooseOne" : typed ? "typeLike" : "isRequired";
    refuse(both(cause).map((text, at) => text.replace("{}", field.name[at]).replace("{}", field.example)));
  }

  function offer({ target }) {
    if (all) show(target, all, all.findIndex(([own]) => own === (value ?? null)), choose);
  }

  function oninput({ target }) {
    target.dataset.typed = "yes";
    if (all) show(target, matching(all, target.value.trim()), -1, choose);
  }

  function onkeydown(event) {
    const { key, target } = event;
    if (event.isComposing || event.keyCode === 229) return; // an input method's own Enter and Escape
    const by = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (key === "Escape") leave(target, shown);
    else if (key === "Enter") open?.offered[open.at] ? choose(target, open.offered[open.at][0]) : commit(target);
    else if (by && open) show(target, open.offered, Math.max(0, Math.min(open.at + by, open.offered.length - 1)), choose);
    else if (by) offer(event);
    else return;
    event.preventDefault();
  }

  const onfocus = (event) => {
    if (all && !event.target.dataset.typed) event.target.select();
    if (!event.target.dataset.typed) offer(event);
  };
  // Going to another window, to look something up, neither saves nor refuses what is half typed.
  const onblur = ({ target }) => (target.dataset.typed && document.activeElement !== target ? commit(target) : close());
  const combobox = all && { role: "combobox", "aria-controls": list.id };
  return h("input.value", { name: field.key, value: shown, title: shown, placeholder: "–", spellcheck: false, autocomplete: "off",
    "aria-label": say(field.name), onfocus, onblur, oninput, onkeydown, ...combobox, ...properties });
}
