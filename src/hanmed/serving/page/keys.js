// The keyboard, while a record is on show.

import { h } from "./dom.js";
import { t } from "./strings.js";

const DOUBLE_PRESS_MS = 500;

export function legend() {
  const keys = { keyAccept: ["Enter"], keyMove: ["↑", "↓"], keyLabel: ["1–9"], keyRemove: ["Del"], keyUndo: ["Ctrl+Z"] };
  return h("div.legend", {}, Object.entries(keys).map(([action, own]) => h("small", {}, own.map((key) => h("kbd", {}, key)), t(action))));
}

export function listenToKeys({ accept, step, undo, scroll, escape, picked }, signal) {
  let lastEnter = -Infinity;
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isSecondEnter = key === "Enter" && (event.repeat || event.timeStamp - lastEnter < DOUBLE_PRESS_MS);
    if (key === "Enter") lastEnter = event.timeStamp;
    if (key === "Escape") return escape();
    if (target.matches("input, select, textarea") || document.querySelector("dialog") || event.altKey) return;
    if (isSecondEnter) return event.preventDefault();
    const isOnControl = target.matches(":is(button, a, summary):focus-visible");
    const isMenuOpen = picked() || document.querySelector(".menu[open]");
    const plain = {
      Enter: !isOnControl && (isMenuOpen ? () => {} : accept),
      " ": !isOnControl && (() => scroll(event.shiftKey ? -1 : 1)),
      PageDown: () => scroll(1),
      PageUp: () => scroll(-1),
      ArrowDown: !isMenuOpen && (() => step(1)),
      ArrowUp: !isMenuOpen && (() => step(-1)),
      Delete: picked()?.remove,
      Backspace: picked()?.remove,
    };
    const byDigit = /^[1-9]$/.test(key) && picked() && (() => picked().labelAt(key - 1));
    const action = event.ctrlKey || event.metaKey ? key.toLowerCase() === "z" && !event.shiftKey && undo : byDigit || plain[key];
    if (!action) return;
    event.preventDefault();
    action();
  }, { signal });
}
