// What the page tells its user. A refusal stays, even through a reload, until she says that she has seen it.

import { fill, h } from "./dom.js";
import { say, t } from "./strings.js";

export function notify(...message) {
  const notice = document.getElementById("notice");
  const close = h("button.quiet", { onclick: () => (notice.hidden = true), "aria-label": t("close") }, "×");
  fill(notice, h("span", {}, message), close).hidden = !message.length;
}

export const isRefusalUnseen = () => Boolean(sessionStorage.refusal);

export function showRefusal() {
  const element = document.getElementById("refusal");
  const onclick = () => {
    delete sessionStorage.refusal;
    showRefusal();
  };
  element.hidden = !isRefusalUnseen();
  if (!element.hidden) fill(element, h("span", {}, t("notSaved"), say(JSON.parse(sessionStorage.refusal))), h("button", { onclick }, t("seen")));
}

// `cause` is a pair: English, then Chinese.
export function refuse(cause) {
  sessionStorage.refusal = JSON.stringify(cause);
  showRefusal();
}

export function pointAtRefusal() {
  document.getElementById("refusal").animate({ scale: [1, 1.06, 1] }, 250);
}
