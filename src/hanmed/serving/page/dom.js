// Builds elements. A string child is always text, so a record can never become markup.

export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export function select(name, options, chosen, onchange) {
  const each = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { name, onchange: (event) => onchange(event.target.value) }, each);
}

const HUES = [168, 42, 338, 212, 272, 96, 18, 190, 304, 62, 236, 138, 0];
export const hue = (labels, label) => HUES[labels.indexOf(label) % HUES.length] ?? HUES[0];

export function notify(...message) {
  const notice = document.getElementById("notice");
  const close = h("button.quiet", { onclick: () => (notice.hidden = true), "aria-label": "×" }, "×");
  fill(notice, h("span", {}, message), close).hidden = !message.length;
}

// Resolves to the dialog's form if its user confirms, and otherwise to null.
export function ask(message, confirm, cancel, ...controls) {
  const buttons = [h("button.primary", { value: "yes" }, confirm), cancel && h("button", { formNoValidate: true, autofocus: true }, cancel)];
  const form = h("form", { method: "dialog" }, h("p", {}, message), controls, h("div.actions", {}, buttons));
  const dialog = document.body.appendChild(h("dialog", {}, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" ? form : null);
    };
  });
}
