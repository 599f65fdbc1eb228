// How far a batch is, and what went wrong with it.

import { call } from "./api.js";
import { h } from "./dom.js";
import { t } from "./strings.js";

export function meter(batch) {
  if (batch.state === "failed") return h("span.meter", {}, h("span.badge.failed", {}, t("failed")));
  const running = batch.state === "running";
  const [value, max] = running ? [batch.records, Math.max(batch.expected, batch.records, 1)] : [batch.reviewed, batch.records];
  return h("span.meter", { "data-state": batch.state },
    batch.flagged > 0 && h("span.badge.flagged", {}, t("toCheck", batch.flagged)),
    h("progress", { value, max }),
    h("small", {}, t(running ? "extracting" : "progress", value, max)));
}

export function problems(batch, retried) {
  const { count, messages, headings, notes } = batch.problems;
  const read = notes && h("details.notes", {}, h("summary", {}, t("notes")), h("ul", {}, notes.map((note) => h("li", {}, note))));
  if (!count) return read;
  const onsubmit = async (event) => {
    event.preventDefault();
    await call("POST", `batches/${batch.id}/retry`, { text_columns: new FormData(event.target).getAll("column") });
    await retried();
  };
  const choosing = batch.state === "failed" && !batch.records && headings;
  const columns = choosing && headings.map((value) => h("label", {}, h("input", { type: "checkbox", name: "column", value }), value));
  const causes = h("details", { open: batch.state === "failed" && !choosing },
    h("summary", {}, t("problems", count)), h("ul", {}, messages.map((message) => h("li", {}, message))));
  return h("form.problems", { onsubmit },
    choosing && [h("b", {}, t("whichColumn")), h("div.columns", {}, columns)],
    causes,
    read,
    batch.state === "failed" && h("button.primary", {}, t(choosing ? "extract" : "retry")));
}
