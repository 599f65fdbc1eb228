// A patient's reports, and the cards that are merged from them.

import { h } from "./dom.js";
import { badges } from "./queue.js";
import { t } from "./strings.js";

export function patient({ reports, headings, rows }, record, schema, open) {
  const report = (line) => h("li", { "aria-current": line.number === record.number, onclick: () => open(line.number) },
    h("span.head", {}, h("b", {}, line.date ?? t("record", line.id)), badges(line, schema)), h("small", {}, line.preview));
  const card = (cells) => h("dl.merged", {}, cells.map((cell, at) => at > 0 && cell && [h("dt", {}, headings[at]), h("dd", {}, `${cell}`)]));
  return h("div.patient", {}, h("h2", {}, record.patient ? `${headings[0]} ${record.patient}` : t("noPatient")), h("ol.lines", {}, reports.map(report)),
    h("h3", {}, t("merged")), rows.length ? rows.map(card) : h("small", {}, t("noTumour")));
}
