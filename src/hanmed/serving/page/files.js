// What was read of each file, where its reviewer can choose other columns or skip a sheet, and name the patient.

import { call } from "./api.js";
import { h, select, update } from "./dom.js";
import { say, t } from "./strings.js";

function patientColumns({ batch, path, refresh }) {
  const chooser = (key, other) => {
    const onchange = async (heading) => {
      await call("PUT", `${path}/columns`, { [key]: heading, [other]: batch[`${other}_column`] ?? "" });
      await refresh();
    };
    const options = [["", t("noColumn")], ...batch.headings.map((heading) => [heading, heading])];
    return h("label", {}, t(`${key}Column`), select(key, options, batch[`${key}_column`] ?? "", onchange));
  };
  return h("section.card.columns", {}, chooser("patient", "date"), chooser("date", "patient"), h("small", {}, t("whyPatients")));
}

// Returns what draws it afresh.
export async function showFiles(body, context) {
  const { batch, path, schema } = context;
  const choices = structuredClone(batch.choices); // by a file's place: its sheets' columns, or null to skip it
  let files = [];

  const columnsOf = (place, sheet) => choices[place]?.[sheet.name] ?? sheet.columns;

  // What is ticked is what will be read, so the file's other sheets stay as they are shown.
  function choose(place, sheet, columns) {
    const shown = files[place].sheets.map((own) => [own.name, own === sheet ? columns : columnsOf(place, own), own]);
    choices[place] = Object.fromEntries(shown.filter(([name, chosen, own]) => chosen.length || own === sheet || name in (choices[place] ?? {})));
    draw();
  }

  function table(place, sheet) {
    const columns = columnsOf(place, sheet);
    const tick = (heading) => h("th", {}, h("label", {}, h("input", { type: "checkbox", checked: columns.includes(heading),
      onchange: ({ target }) => choose(place, sheet, target.checked ? [...columns, heading] : columns.filter((own) => own !== heading)) }), heading));
    const cell = (text, at) => h(columns.includes(sheet.headings[at]) ? "td.read" : "td", {}, text);
    const isUnclear = sheet.is_unclear && !(sheet.name in (choices[place] ?? {}));
    const state = columns.length ? h("small", {}, t(files[place].records ? "reads" : "willRead", columns.join("、"))) : h(isUnclear ? "span.badge.flagged" : "small", {}, t(isUnclear ? "whichColumn" : "notRead"));
    const skip = (columns.length > 0 || isUnclear) && files[place].sheets.length > 1 && h("button.quiet", { name: "skipSheet", onclick: () => choose(place, sheet, []) }, t("skipSheet"));
    return h("div.sheet", { "data-key": sheet.name }, h("header", {}, files[place].sheets.length > 1 && h("b", {}, sheet.name), state, skip),
      h("div.preview", {}, h("table", {}, h("tr", {}, sheet.headings.map(tick)), sheet.rows.map((cells) => h("tr", {}, cells.map(cell))))));
  }

  function file(own, place) {
    const isSkipped = choices[place] === null;
    const toggle = () => draw(isSkipped ? delete choices[place] : (choices[place] = null));
    const state = isSkipped ? t("notRead") : own.is_opened ? t("recordCount", own.records) : "";
    const more = own.faults > own.messages.length && h("li", {}, t("problems", own.faults));
    return h("section.card.file", { "data-key": place },
      h("header", {}, h("h2", {}, own.name), h("small", {}, state), h("button.quiet", { name: "skipFile", onclick: toggle }, t(isSkipped ? "readFile" : "skipFile"))),
      !isSkipped && [h("ul.faults", {}, own.messages.map((said) => h("li", {}, say(said))), more), own.sheets.map((sheet) => table(place, sheet)),
        h("ul.notes", {}, own.notes.map((said) => h("li", {}, say(said))))]);
  }

  async function readAnew() {
    await call("POST", `${path}/choices`, choices);
    await context.refresh();
  }

  function draw() {
    const isChanged = JSON.stringify(choices) !== JSON.stringify(batch.choices);
    const action = isChanged
      ? [h("button.primary", { name: "readAnew", onclick: readAnew }, t("readAnew")), batch.records > 0 && h("small", {}, t("reviewsStay"))]
      : batch.records > 0 && h("button.primary", { name: "start", onclick: () => (location.hash = `#/${batch.id}`) }, t("start"));
    const faultyFirst = files.map(file).sort((a, b) => Boolean(files[b.dataset.key].faults) - Boolean(files[a.dataset.key].faults));
    update(body, h("div.files", {}, h("div.go", {}, action), schema.has_patients && batch.headings.length > 0 && patientColumns(context), faultyFirst));
  }

  async function load() {
    files = await call("GET", `${path}/files`);
    draw();
  }
  await load();
  return load;
}
