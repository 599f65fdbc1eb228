// The summary of a batch, as bar charts. A click on a bar shows its records.

import { call } from "./api.js";
import { h, hue, update } from "./dom.js";
import { say, t } from "./strings.js";

const MOST_BARS = 15;

export const chartName = (chart, { batch, name }) => (batch.labels.includes(chart) ? name(chart) : t(chart));

export function barName(chart, value, { schema, name }) {
  if (chart === ":status") return say(schema.status.choices[value]);
  return chart === ":reasons" ? say(value.split("\n")) : chart === ":types" ? name(value) : value;
}

function chart(key, bars, context, showRecords) {
  const longest = Math.max(...bars.map(([, count]) => count));
  const rows = bars.slice(0, MOST_BARS).map(([value, count]) => {
    const colour = { ":status": 212, ":reasons": 42 }[key] ?? hue(context.batch.labels, key === ":types" ? value : key);
    const text = barName(key, value, context);
    return h("tr", { onclick: () => showRecords("all", { [key]: value }) },
      h("th", { scope: "row", title: text }, h("button.quiet", {}, text)),
      h("td", {}, h("i", { "--share": count / longest, "--hue": colour })),
      h("td", {}, count.toLocaleString("en")));
  });
  const unit = h("small", {}, t(key === ":types" ? "chartMentions" : "chartRecords"));
  return h("section.card.chart", { "data-chart": key }, h("h2", {}, chartName(key, context), unit), h("table", {}, rows));
}

// Returns what draws it afresh.
export async function showCharts(body, context) {
  const { batch, memory } = context;

  function showRecords(show, bars) {
    memory.narrow({ show, bars, search: "" });
    location.hash = `#/${batch.id}`;
  }

  async function draw() {
    const charts = await call("GET", `${context.path}/charts`);
    const tiles = Object.entries({ records: "all", flagged: "flagged", reviewed: "reviewed" }).map(([key, show]) =>
      h("button.card", { onclick: () => showRecords(show, {}) }, h("b", {}, batch[key].toLocaleString("en")), h("small", {}, t(key))));
    update(body, h("div.summary", {}, h("div.tiles", {}, tiles), h("div.charts", {}, charts.map(([key, bars]) => chart(key, bars, context, showRecords)))));
  }
  await draw();
  return draw;
}
