// The summary of a batch, as bar charts.

import { call } from "./api.js";
import { fill, h, hue } from "./dom.js";
import { say, t } from "./strings.js";

function chart(key, bars, { batch, schema, name }) {
  const longest = Math.max(...bars.map(([, count]) => count));
  const spell = { ":status": (status) => say(schema.statuses[status]), ":types": name };
  const isOurs = Object.hasOwn(spell, key);
  const rows = bars.map(([value, count]) => {
    const colour = key === ":status" ? 212 : hue(batch.labels, isOurs ? value : key);
    const text = isOurs ? spell[key](value) : value;
    return h("tr", {},
      h("th", { scope: "row", title: text }, text),
      h("td", {}, h("i", { "--share": count / longest, "--hue": colour })),
      h("td", {}, count.toLocaleString("en")));
  });
  const unit = h("small", {}, t(key === ":types" ? "chartMentions" : "chartRecords"));
  return h("section.card.chart", { "data-chart": key }, h("h2", {}, isOurs ? t(key) : name(key), unit), h("table", {}, rows));
}

// Returns what draws it afresh.
export async function showCharts(body, context) {
  async function draw() {
    const { batch } = context;
    const charts = await call("GET", `${context.path}/charts`);
    const figures = { records: batch.records, flagged: batch.flagged, reviewed: batch.reviewed };
    const tiles = Object.entries(figures).map(([key, count]) => h("div.card", {}, h("b", {}, count.toLocaleString("en")), h("small", {}, t(key))));
    fill(body, h("div.summary", {}, h("div.tiles", {}, tiles), h("div.charts", {}, charts.map(([key, bars]) => chart(key, bars, context)))));
  }
  await draw();
  return draw;
}
