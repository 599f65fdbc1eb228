// The first view: choose a model, add text or files, or open an earlier batch.

import { call } from "./api.js";
import { rename } from "./batch.js";
import { ask, fill, h, update } from "./dom.js";
import { droppedFiles, MOST_FILES } from "./dropped.js";
import { notify } from "./notices.js";
import { meter, unreadFiles } from "./progress.js";
import { isChinese, say, t } from "./strings.js";

const MOST_BYTES = 256 << 20;
const KINDS = { ".xlsx": "Excel", ".csv": "CSV", ".docx": "Word", ".pdf": "PDF", ".txt": "TXT", ".json": "JSON", ".parquet": "Parquet" };
let draft = ""; // what is pasted, and not yet extracted

function modelChoice([name, task], chosen, schemas) {
  const isBundled = name === task;
  const radio = h("input", { type: "radio", name: "model", value: name, checked: name === chosen, onchange: () => (localStorage.model = name) });
  return h("label.model", {}, radio, h("b", {}, isBundled ? say(schemas[task].title) : name), h("small", {}, say(isBundled ? schemas[task].about : schemas[""].title)));
}

function batchLine(batch, refresh, schemas) {
  const remove = async () => {
    if (!(await ask(t("sure", batch.name), t("delete"), t("cancel")))) return;
    await call("DELETE", `batches/${batch.id}`);
    await refresh();
  };
  const when = new Date(batch.created).toLocaleString(isChinese() ? "zh-CN" : "en-GB", { dateStyle: "medium", timeStyle: "short" });
  const about = h("small", {}, `${t("batchNumber", batch.id)} · ${batch.model === batch.task ? say(schemas[batch.task].title) : batch.model} · ${when}`);
  const unread = unreadFiles(batch) && h("small.why", {}, unreadFiles(batch));
  const link = h("a", { href: `#/${batch.id}` }, h("span.title", {}, h("b", {}, batch.name), about, unread), meter(batch));
  return h("li", { "data-key": batch.id }, link, h("button.quiet", { name: "rename", onclick: () => rename(batch).then(refresh) }, t("rename")),
    h("button.quiet.delete", { onclick: remove }, t("delete")));
}

export async function showHome({ view, setup, signal }) {
  const names = setup.models.map(([name]) => name);
  const chosen = names.includes(localStorage.model) ? localStorage.model : names[0];
  const prompt = h("b", {}, t("drop"));

  // `files` are pairs of a path and a file. `place` is the view of the new batch to go to.
  async function upload(files, place = "/files") {
    if (form.inert) return;
    if (!files.length) return notify(t("noFiles"));
    if (files.length > MOST_FILES || files.reduce((sum, [, file]) => sum + file.size + 800, 0) > MOST_BYTES) return notify(t("tooLarge"));
    const body = new FormData();
    body.append("model", form.querySelector(":checked").value);
    for (const [path, file] of files) body.append("files", file, path);
    form.inert = true;
    prompt.textContent = t("uploading");
    try {
      location.hash = `#/${(await call("POST", "batches", body)).id}${place}`;
      if (!place) draft = "";
    } finally {
      form.inert = false;
      prompt.textContent = t("drop");
      picker.value = folderPicker.value = "";
    }
  }

  const onchange = ({ target }) => upload([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  const picker = h("input", { type: "file", multiple: true, accept: setup.suffixes.join(), onchange });
  const folderPicker = h("input", { type: "file", webkitdirectory: true, hidden: true, onchange });
  const kinds = Object.keys(KINDS).filter((suffix) => setup.suffixes.includes(suffix)).map((suffix) => KINDS[suffix]);
  const target = h("label.drop", {}, picker, h("span.arrow", {}, "↑"), prompt, h("small", {}, kinds.join(" · ")));
  const folder = h("button", { type: "button", onclick: () => folderPicker.click() }, t("folder"));
  target.ondragover = () => target.classList.add("over");
  target.ondragleave = target.ondrop = () => target.classList.remove("over");
  addEventListener("drop", ({ dataTransfer }) =>
    dataTransfer.types.includes("Files") && droppedFiles(dataTransfer).then(upload, () => notify(t("notUploaded"))), { signal });
  // A browser's spelling check can send the text to its maker.
  const text = h("textarea", { value: draft, oninput: () => (draft = text.value), placeholder: t("paste"), required: true, spellcheck: false, autocomplete: "off", "aria-label": t("paste") });
  const onsubmit = (event) => {
    event.preventDefault();
    upload([[`${t("pasted")}.txt`, new Blob(["\ufeff", text.value])]], "");
  };
  const form = h("form.card.start", { onsubmit },
    h("div.models", {}, setup.models.map((model) => modelChoice(model, chosen, setup.schemas))),
    h("div.sources", {}, h("div.paste", {}, target, folder, folderPicker), h("div.paste", {}, text, h("button.primary", {}, t("extract")))));
  const earlier = h("section");
  fill(view, h("div.home", {}, h("h1", {}, t("headline")), h("p.lead", {}, t("promise")), form, earlier));

  let timer;
  async function refresh() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const batches = await call("GET", "batches");
    const list = h("ul.card.batches", {}, batches.map((batch) => batchLine(batch, refresh, setup.schemas)));
    update(earlier, batches.length > 0 && [h("h2", {}, t("batches")), list, h("small", {}, t("keptIn", setup.folder))]);
    if (batches.some((batch) => batch.state === "running")) timer = setTimeout(refresh, 1000);
  }
  await refresh();
}
