// Shows the view that the address names: #/ or #/BATCH, then /summary or /RECORD.

import { call } from "./api.js";
import { showBatch } from "./batch.js";
import { fill, notify } from "./dom.js";
import { showHome } from "./home.js";
import { language, t } from "./strings.js";

const [bar, view, toggle] = ["bar", "view", "language"].map((id) => document.getElementById(id));
let leaving = new AbortController();
let setup;

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  notify();
  fill(bar);
  fill(view);
  setup ??= await call("GET", "setup");
  const [, batch, place] = location.hash.match(/^#\/(\d+)(?:\/(\w+))?$/) ?? [];
  const page = { bar, view, setup, signal };
  await (batch ? showBatch(page, batch, place) : showHome(page));
}

document.documentElement.lang = language;
toggle.textContent = t("otherLanguage");
toggle.onclick = () => {
  localStorage.language = language === "zh" ? "en" : "zh";
  location.reload();
};
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(event.reason.message);
});
// A file dropped beside the target must not make the browser leave the page.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("hashchange", route);
route();
