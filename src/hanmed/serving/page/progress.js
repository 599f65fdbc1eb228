// How far a batch is, and what went wrong with it.

import { call } from "./api.js";
import { h } from "./dom.js";
import { say, t } from "./strings.js";

export function meter(batch) {
  if (batch.state === "failed") return h("span.meter", {}, h("span.badge.failed", {}, t("failed")));
  const running = batch.state === "running";
  const [value, max] = running ? [batch.records, Math.max(batch.expected, batch.records, 1)] : [batch.reviewed, batch.records];
  return h("span.meter", { "data-state": batch.state },
    batch.flagged > 0 && h("span.badge.flagged", {}, t("toCheck", batch.flagged)),
    h("progress", { max, value }),
    h("small", {}, t(running ? "extracting" : "progress", value, max)));
}

export function unreadFiles({ problems }) {
  const names = problems.files.slice(0, 5).join("、") + (problems.files.length > 5 ? "…" : "");
  return problems.count > 0 && (names ? t("unreadFiles", names) : t("problems", problems.count));
}

export function problems(batch, retried) {
  const { files, messages } = batch.problems;
  const retry = async () => {
    await call("POST", `batches/${batch.id}/retry`);
    await retried();
  };
  const lines = [
    files.length > 0 && h("a", { href: `#/${batch.id}/files` }, unreadFiles(batch)),
    messages.length > 0 && h("ul", {}, messages.map((said) => h("li", {}, say(said)))),
    batch.state === "done" && batch.set_aside > 0 && h("p", {}, t("setAside", batch.set_aside)),
    batch.state === "failed" && messages.length > 0 && h("button.primary", { onclick: retry }, t("retry")),
  ];
  return lines.some(Boolean) && h("div.problems", {}, lines);
}
