// Shows the view that the address names: #/ or #/BATCH, then /summary, /files or /RECORD.

import { call } from "./api.js";
import { showBatch } from "./batch.js";
import { fill } from "./dom.js";
import { showHome } from "./home.js";
import { notify, showRefusal } from "./notices.js";
import { isChinese, switchLanguage, t } from "./strings.js";

const [bar, view, toggle] = ["bar", "view", "language"].map((id) => document.getElementById(id));
let leaving = new AbortController();
let setup;

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  document.documentElement.lang = isChinese() ? "zh" : "en";
  toggle.textContent = t("otherLanguage");
  notify();
  showRefusal();
  fill(bar);
  fill(view);
  setup ??= await call("GET", "setup");
  const [, batch, place] = location.hash.match(/^#\/(\d+)(?:\/(\w+))?$/) ?? [];
  const page = { bar, view, setup, signal, route };
  if (!signal.aborted) await (batch ? showBatch(page, batch, place) : showHome(page));
}

toggle.onclick = () => {
  switchLanguage();
  route();
};
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(event.reason.message);
});
// A file dropped beside the target must not make the browser leave the page.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
// Enter and Space belong to the record, and not to whatever was last clicked.
addEventListener("click", ({ detail, target }) => detail && target.closest("button, a, summary")?.blur());
addEventListener("hashchange", route);
route();
