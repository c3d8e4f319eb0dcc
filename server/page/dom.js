// Building and updating elements. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);

/** `h("p.note", {title: "…", onclick}, "text", child)`. False and null attributes and children are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const keys = new WeakMap();

/**
 * Makes `parent` show `items`, each `[key, draw]`. An element stays for as long as its key does,
 * and with it go focus, selection, half-edited fields and whatever the reader has opened.
 */
export function reconcile(parent, items) {
  const wanted = new Map(items.map(([key, draw]) => [JSON.stringify(key), draw]));
  const kept = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(keys.get(child))) kept.set(keys.get(child), child);
    else child.remove();
  }
  let next = parent.firstElementChild;
  for (const [key, draw] of wanted) {
    const element = kept.get(key) ?? draw();
    keys.set(element, key);
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
  }
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows `children` in the page's one modal sheet. */
export function openSheet(title, ...children) {
  byId("sheet-title").textContent = title;
  byId("sheet-body").replaceChildren(...children);
  byId("sheet").showModal();
}
