// Builds elements. A string child is always text, so a record can never become markup.

const given = new WeakMap(); // each element's properties

function assign(element, properties) {
  const before = given.get(element) ?? {};
  for (const key of Object.keys({ ...before, ...properties })) {
    const value = properties[key];
    if (key.startsWith("--")) element.style.setProperty(key, value ?? "");
    else if (key.includes("-")) value === undefined ? element.removeAttribute(key) : element.setAttribute(key, value);
    else if (key !== "value" || element !== document.activeElement || element.value === before.value) element[key] = value ?? "";
  }
  given.set(element, properties);
}

export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  assign(element, properties);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

function reconcile(element, wanted) {
  const [old, fresh] = [[...element.childNodes], [...wanted.childNodes]];
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""} ${node.classList?.[0] ?? ""} ${node.name ?? ""}`;
  const spare = new Map();
  for (const node of old.reverse()) (spare.get(keyOf(node)) ?? spare.set(keyOf(node), []).get(keyOf(node))).push(node);
  const nodes = fresh.map((node) => {
    const kept = spare.get(keyOf(node))?.pop();
    if (kept instanceof Text && kept.data !== node.data) kept.data = node.data;
    if (kept instanceof Element) {
      kept.className = node.className;
      reconcile(kept, node);
      assign(kept, given.get(node));
    }
    return kept ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = element.firstChild;
  for (const node of nodes) node === next ? (next = next.nextSibling) : element.insertBefore(node, next);
}

// Like fill, but it keeps the elements that it can, and with them a click under way, the focus, typing and scrolling.
export function update(element, ...children) {
  reconcile(element, h("div", {}, children));
  return element;
}

export function select(name, options, chosen, onchange) {
  const each = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { name, onchange: (event) => onchange(event.target.value) }, each);
}

// Puts a floating element below a box, or above it where there is no room.
export function float(element, { left, top, bottom }) {
  element.style.left = `${Math.max(8, Math.min(left, innerWidth - element.offsetWidth - 8))}px`;
  element.style.top = `${bottom + element.offsetHeight + 12 < innerHeight ? bottom + 4 : Math.max(8, top - element.offsetHeight - 4)}px`;
}

// The second click of a double one lands on whatever has taken the place of the first's target.
export const once = (action) => (event) => event.detail < 2 && action(event);

const HUES = [168, 42, 338, 212, 272, 96, 18, 190, 304, 62, 236, 138, 0];
export const hue = (labels, label) => HUES[labels.indexOf(label) % HUES.length] ?? HUES[0];

// Resolves to the dialog's form if its user confirms, and otherwise to null.
export function ask(message, confirm, cancel, ...controls) {
  const buttons = [h("button.primary", { value: "yes" }, confirm), cancel && h("button", { formNoValidate: true, autofocus: !controls.length }, cancel)];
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
