// The list of a batch's records, a page at a time, flagged ones first.

import { call } from "./api.js";
import { barName, chartName } from "./charts.js";
import { h, select, update } from "./dom.js";
import { say, t } from "./strings.js";

export function badges(record, schema) {
  const state = record.reviewed ? "reviewed" : record.corrected ? "corrected" : record.flagged && "flagged";
  const status = record.status && h(`span.badge.status.${record.status}`, {}, say(schema.status.choices[record.status]));
  return h("span.badges", {}, state && h(`span.badge.${state}`, {}, t(state)), status);
}

export class Queue {
  lines = [];
  #charts = new Map();
  #beyond = { previous: false, next: false };
  #current = null;

  // `run` takes each action in its turn, and `open` is given the number of the record to show, if any.
  constructor(context, run, open) {
    Object.assign(this, { context, memory: context.memory, run, open, list: h("ol.lines"), pager: h("div.pager"), filters: h("div") });
    let typing;
    const oninput = ({ target }) => {
      clearTimeout(typing);
      typing = setTimeout(() => this.#narrow({ search: target.value.trim() }), 250);
    };
    const value = this.memory.listing.search;
    const search = h("input", { type: "search", value, maxLength: 200, placeholder: t("search"), spellcheck: false, "aria-label": t("search"), oninput });
    this.element = h("aside.queue", {}, this.filters, search, this.list, this.pager);
  }

  #narrow(change) {
    this.run(async () => {
      this.memory.narrow(change);
      await this.load();
      await this.open(this.lines[0]?.number);
    });
  }

  #fetch(change) {
    return call("POST", `${this.context.path}/page`, { ...this.memory.listing, ...change });
  }

  async load(page = this.memory.page) {
    const [{ records, more }, charts] = await Promise.all([this.#fetch(page), call("GET", `${this.context.path}/charts`)]);
    if (!records.length && page.past) return this.load({});
    this.#beyond = page.backwards ? { previous: more, next: true } : { previous: Boolean(page.past), next: more };
    [this.lines, this.#charts, this.memory.page] = [records, new Map(charts), page];
    this.#draw();
  }

  async #turn(backwards) {
    await this.load({ past: this.lines.at(backwards ? 0 : -1).number, backwards });
    return this.lines.at(backwards && this.memory.page.past ? -1 : 0)?.number;
  }

  // Opens the record before (-1) or after (1) the current one, on another page if need be. False if there is none.
  async step(by) {
    const at = this.lines.findIndex((line) => line.number === this.#current);
    if (at < 0 && this.#current) await this.load({ past: this.#current, backwards: by < 0 });
    let number = at < 0 ? this.lines.at(by < 0 && this.memory.page.past ? -1 : 0)?.number : this.lines[at + by]?.number;
    if (!number && this.#beyond[by < 0 ? "previous" : "next"]) number = await this.#turn(by < 0);
    if (number) await this.open(number);
    return Boolean(number);
  }

  // The number of the first record within the filter that is not yet accepted.
  async firstOpen() {
    const show = { all: "open", reviewed: null, open: "open", flagged: "flagged" }[this.memory.listing.show];
    const number = show && (await this.#fetch({ show })).records[0]?.number;
    if (number && !this.lines.some((line) => line.number === number)) await this.load({});
    return number;
  }

  mark(record) {
    this.#current = this.memory.number = record?.number;
    this.memory.keep();
    this.lines = this.lines.map((line) => (line.number === this.#current ? record : line));
    this.#draw();
    this.list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  #barFilters() {
    const { bars } = this.memory.listing;
    const usual = [":status", this.context.schema.organ_chart, ":reasons"].filter((chart) => this.#charts.has(chart));
    return [...new Set([...usual, ...Object.keys(bars)])].map((chart) => {
      const values = new Set([...(this.#charts.get(chart) ?? []).map(([value]) => value), bars[chart] ?? ""].filter(Boolean));
      const options = [["", t("any", chartName(chart, this.context))], ...[...values].map((value) => [value, barName(chart, value, this.context)])];
      const choose = (value) => this.#narrow({ bars: Object.fromEntries(Object.entries({ ...bars, [chart]: value }).filter(([, own]) => own)) });
      return select(chart, options, bars[chart] ?? "", (value) => {
        document.activeElement.blur(); // so that the keys are the record's again
        choose(value);
      });
    });
  }

  #draw() {
    const filter = (show) => h("button.quiet", { name: show, "aria-pressed": show === this.memory.listing.show, onclick: () => this.#narrow({ show }) }, t(show));
    const line = (record) => {
      const reason = !record.reviewed && record.reasons[0];
      return h("li", { "data-key": record.number, "aria-current": record.number === this.#current, onclick: () => this.run(() => this.open(record.number)) },
        h("span.head", {}, h("b", {}, record.id), h("small.who", {}, record.patient), badges(record, this.context.schema)),
        h("small", {}, record.preview), reason && h("small.why", { title: say([reason.en, reason.zh]) }, say([reason.en, reason.zh])));
    };
    const turn = (key) => {
      const onclick = () => this.run(async () => this.open(await this.#turn(key === "previous")));
      return h("button.quiet", { name: key, disabled: !this.#beyond[key], onclick }, t(key));
    };
    update(this.filters, h("div.filters", {}, ["open", "flagged", "reviewed", "all"].map(filter)), h("div.bars", {}, this.#barFilters()));
    update(this.list, this.lines.map(line));
    update(this.pager, turn("previous"), turn("next"));
  }
}
