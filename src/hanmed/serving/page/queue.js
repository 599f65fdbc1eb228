// The list of a batch's records, a page at a time, flagged ones first.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./strings.js";

export function badge(record) {
  const state = record.reviewed ? "reviewed" : record.corrected ? "corrected" : record.flagged && "flagged";
  return state && h(`span.badge.${state}`, {}, t(state));
}

export class Queue {
  lines = [];
  #listing = { show: "open", search: "" };
  #place = {};
  #beyond = { previous: false, next: false };
  #current = null;

  // `run` takes each action in its turn, and `open` is given the number of the record to show, or null.
  constructor({ path, batch }, run, open) {
    Object.assign(this, { path, run, open, list: h("ol"), pager: h("div.pager"), filters: h("div.filters") });
    if (batch.records && batch.reviewed === batch.records) this.#listing.show = "all";
    let typing;
    const oninput = ({ target }) => {
      clearTimeout(typing);
      typing = setTimeout(() => this.#narrow({ search: target.value.trim() }), 250);
    };
    const search = h("input", { type: "search", maxLength: 200, placeholder: t("search"), spellcheck: false, "aria-label": t("search"), oninput });
    this.element = h("aside.queue", {}, this.filters, search, this.list, this.pager);
  }

  #narrow(change) {
    this.run(async () => {
      Object.assign(this.#listing, change);
      await this.load({});
      await this.open(this.lines[0]?.number ?? null);
    });
  }

  async load(place = this.#place) {
    const { records, more } = await call("POST", `${this.path}/page`, { ...this.#listing, ...place });
    if (!records.length && place.past) return this.load({});
    this.#beyond = place.backwards ? { previous: more, next: true } : { previous: Boolean(place.past), next: more };
    [this.lines, this.#place] = [records, place];
    this.#draw();
  }

  async #turn(backwards) {
    await this.load({ past: this.lines.at(backwards ? 0 : -1).number, backwards });
    return this.lines.at(backwards && this.#place.past ? -1 : 0)?.number;
  }

  // Opens the record before (-1) or after (1) the current one, on another page if need be.
  async step(by) {
    const at = this.lines.findIndex((line) => line.number === this.#current);
    let number = this.lines[at < 0 ? 0 : at + by]?.number;
    if (!number && this.#beyond[by < 0 ? "previous" : "next"]) number = await this.#turn(by < 0);
    if (number) await this.open(number);
  }

  mark(record) {
    this.#current = record?.number;
    this.lines = this.lines.map((line) => (line.number === this.#current ? record : line));
    this.#draw();
    this.list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  #draw() {
    const filter = (show) => h("button.quiet", { name: show, "aria-pressed": show === this.#listing.show, onclick: () => this.#narrow({ show }) }, t(show));
    const line = (record) => h("li", { "aria-current": record.number === this.#current, onclick: () => this.run(() => this.open(record.number)) },
      h("span.head", {}, h("b", {}, record.id), badge(record)), h("small", {}, record.preview));
    const turn = (key) => {
      const onclick = () => this.run(async () => this.open((await this.#turn(key === "previous")) ?? null));
      return h("button.quiet", { name: key, disabled: !this.#beyond[key], onclick }, t(key));
    };
    fill(this.filters, ["open", "flagged", "reviewed", "all"].map(filter));
    fill(this.list, this.lines.map(line));
    fill(this.pager, turn("previous"), turn("next"));
  }
}
