// One batch: its heading and downloads, over either the review or the summary.

import { call, download } from "./api.js";
import { showCharts } from "./charts.js";
import { fill, h, notify } from "./dom.js";
import { meter, problems } from "./progress.js";
import { showReview } from "./review.js";
import { labelName } from "./schema.js";
import { t } from "./strings.js";

function downloads(batch) {
  const item = (name, disabled) => {
    const onclick = async (event) => {
      event.target.closest("details").open = false;
      notify(t("preparing"));
      await download(`batches/${batch.id}/download/${name}`, `${batch.name.replace(/\.\w+( \+\d+)?$/, "")}-${name}`);
      notify();
    };
    return h("button.quiet", { onclick, disabled, name }, t(name, batch.reviewed));
  };
  const tables = ["results.xlsx", "results.csv", "results.jsonl"].map((name) => item(name, batch.state !== "done"));
  return [tables, item("reviewed.jsonl", !batch.reviewed)];
}

export async function showBatch({ bar, view, setup, signal }, id, place) {
  const path = `batches/${id}`;
  const batch = await call("GET", path);
  if (signal.aborted) return;
  const isSummary = place === "summary";
  const [progress, trouble, body, items] = [h("span"), h("div"), h("div.body"), h("div.card.items")];
  const tab = (key, href, current) => h("a", { href, "aria-current": current }, t(key));
  const menu = h("details.menu", {}, h("summary", {}, t("download")), items);
  addEventListener("click", (event) => (menu.open &&= menu.contains(event.target)), { signal });
  fill(bar, h("b.name", {}, batch.name),
    h("nav", {}, tab("review", `#/${id}`, !isSummary), tab("summary", `#/${id}/summary`, isSummary)), progress, menu);
  fill(view, trouble, body);

  let timer, shownProblems;
  function show() {
    fill(progress, meter(batch));
    fill(items, downloads(batch));
    if (shownProblems !== (shownProblems = `${batch.state} ${JSON.stringify(batch.problems)}`)) fill(trouble, problems(batch, refresh));
    body.hidden = batch.state === "failed" && !batch.records;
    clearTimeout(timer);
    if (batch.state === "running") timer = setTimeout(refresh, 400);
  }

  async function refresh() {
    if (signal.aborted) return;
    const before = batch.records;
    Object.assign(batch, await call("GET", path));
    if (batch.records !== before) await grown();
    show();
  }

  const schema = setup.schemas[batch.task ?? ""];
  const context = { batch, schema, path, signal, refresh, name: (label) => labelName(schema, label) };
  const grown = await (isSummary ? showCharts(body, context) : showReview(body, context, Number(place) || null));
  show();
}
