// One batch: its heading and downloads, over the review, the summary or its files.

import { call, download } from "./api.js";
import { showCharts } from "./charts.js";
import { ask, fill, h, update } from "./dom.js";
import { showFiles } from "./files.js";
import { memoryOf } from "./memory.js";
import { notify } from "./notices.js";
import { meter, problems } from "./progress.js";
import { showReview } from "./review.js";
import { labelName } from "./schema.js";
import { isChinese, t } from "./strings.js";

const POLL_MS = 400;

function downloads(batch, schema) {
  const item = (name, disabled) => {
    const onclick = async (event) => {
      event.target.closest("details").open = false;
      notify(t("preparing"));
      const stem = batch.name.replace(/\.[a-z]+( \+\d+)?$/i, "");
      await download(`batches/${batch.id}/download/${name}?chinese=${isChinese()}`, `${stem}-${name.replace(/\w+/, (kind) => t(`${kind}File`))}`);
      notify();
    };
    return h("button.quiet", { onclick, disabled, name }, t(name, batch.reviewed));
  };
  const isUnfinished = batch.state !== "done";
  const tables = ["results.xlsx", "results.csv", "results.jsonl"].map((name) => item(name, isUnfinished));
  return [tables, schema.has_patients && item("patients.xlsx", isUnfinished), item("reviewed.jsonl", !batch.reviewed)];
}

export async function rename(batch) {
  const field = h("input", { value: batch.name, required: true, pattern: ".*\\S.*", maxLength: 100, "aria-label": t("rename") });
  if (await ask(t("rename"), t("ok"), t("cancel"), field)) await call("PUT", `batches/${batch.id}/name`, { name: field.value });
}

export async function showBatch({ bar, view, setup, signal, route }, id, place) {
  const path = `batches/${id}`;
  const batch = await call("GET", path);
  if (signal.aborted) return;
  const schema = setup.schemas[batch.task ?? ""];
  const tab = ["summary", "files"].includes(place) ? place : "review";
  const [name, progress, trouble, body, items] = [h("button.quiet.name", { title: t("rename") }), h("span"), h("div"), h("div.body"), h("div.card.items")];
  const link = (key) => h("a", { href: key === "review" ? `#/${id}` : `#/${id}/${key}`, "aria-current": key === tab }, t(key));
  const menu = h("details.menu", {}, h("summary", {}, t("download")), items);
  name.onclick = () => rename(batch).then(refresh);
  addEventListener("click", (event) => (menu.open &&= menu.contains(event.target)), { signal });
  addEventListener("keydown", ({ key }) => (menu.open &&= key !== "Escape"), { signal });
  fill(bar, name, h("nav", {}, ["review", "summary", "files"].map(link)), progress, menu);
  fill(view, trouble, body);

  let timer;
  function show() {
    if (signal.aborted) return;
    if (batch.state === "failed" && !batch.records && tab !== "files") return location.replace(`#/${id}/files`);
    update(name, batch.name);
    update(progress, meter(batch));
    update(items, downloads(batch, schema));
    update(trouble, problems(batch, refresh));
    clearTimeout(timer);
    if (batch.state === "running") timer = setTimeout(refresh, POLL_MS);
  }

  async function refresh() {
    if (signal.aborted) return;
    const before = { ...batch };
    Object.assign(batch, await call("GET", path));
    if (signal.aborted) return;
    if (batch.reading !== before.reading) return route();
    if (batch.records !== before.records || batch.state !== before.state) await grown();
    show();
  }

  const context = { batch, schema, path, signal, refresh, memory: memoryOf(batch), name: (label) => labelName(schema, label) };
  const grown = await { review: showReview, summary: showCharts, files: showFiles }[tab](body, context, Number(place) || null);
  show();
}
