// The first view: choose a model, add text or files, or open an earlier batch.

import { call } from "./api.js";
import { ask, fill, h, notify } from "./dom.js";
import { meter } from "./progress.js";
import { language, say, t } from "./strings.js";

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
  const when = new Date(batch.created).toLocaleString(language === "zh" ? "zh-CN" : "en-GB", { dateStyle: "medium", timeStyle: "short" });
  const about = h("small", {}, `${batch.model === batch.task ? say(schemas[batch.task].title) : batch.model} · ${when}`);
  const link = h("a", { href: `#/${batch.id}` }, h("span.title", {}, h("b", {}, batch.name), about), meter(batch));
  return h("li", {}, link, h("button.quiet.delete", { onclick: remove }, t("delete")));
}

export async function showHome({ view, setup, signal }) {
  const names = setup.models.map(([name]) => name);
  const chosen = names.includes(localStorage.model) ? localStorage.model : names[0];
  const prompt = h("b", {}, t("drop"));

  async function upload(files) {
    if (!files.length || form.inert) return;
    if (files.length > 1000 || files.reduce((sum, file) => sum + file.size + 400, 0) > 256 << 20) return notify(t("tooLarge"));
    const body = new FormData();
    body.append("model", form.querySelector(":checked").value);
    for (const file of files) body.append("files", file);
    form.inert = true;
    prompt.textContent = t("uploading");
    try {
      location.hash = `#/${(await call("POST", "batches", body)).id}`;
    } finally {
      form.inert = false;
      prompt.textContent = t("drop");
      picker.value = "";
    }
  }

  const picker = h("input", { type: "file", multiple: true, onchange: () => upload([...picker.files]) });
  const target = h("label.drop", {}, picker, h("span.arrow", {}, "↑"), prompt, h("small", {}, t("kinds")));
  target.ondragover = () => target.classList.add("over");
  target.ondragleave = target.ondrop = () => target.classList.remove("over");
  addEventListener("drop", (event) => upload([...event.dataTransfer.files]), { signal });
  // A browser's spelling check can send the text to its maker.
  const text = h("textarea", { placeholder: t("paste"), required: true, spellcheck: false, autocomplete: "off", "aria-label": t("paste") });
  const onsubmit = (event) => {
    event.preventDefault();
    upload([new File(["\ufeff", text.value], `${t("pasted")}.txt`)]);
  };
  const form = h("form.card.start", { onsubmit },
    h("div.models", {}, setup.models.map((model) => modelChoice(model, chosen, setup.schemas))),
    h("div.sources", {}, target, h("div.paste", {}, text, h("button.primary", {}, t("extract")))));
  const earlier = h("section");
  fill(view, h("div.home", {}, h("h1", {}, t("headline")), h("p.lead", {}, t("promise")), form, earlier));

  let timer;
  async function refresh() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const batches = await call("GET", "batches");
    const list = h("ul.card.batches", {}, batches.map((batch) => batchLine(batch, refresh, setup.schemas)));
    fill(earlier, batches.length > 0 && [h("h2", {}, t("batches")), list, h("small", {}, t("keptIn", setup.folder))]);
    if (batches.some((batch) => batch.state === "running")) timer = setTimeout(refresh, 1000);
  }
  await refresh();
}
