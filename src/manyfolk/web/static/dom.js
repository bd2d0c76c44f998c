// Builds elements. Text only ever goes in as text.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name || "div");
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "value") element.value = value;
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

// Whatever had the focus gets it back, by its id.
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (focused) document.getElementById(focused)?.focus();
  return element;
}

export const failure = (error) => h("p.warning", { role: "alert" }, error.message);
export const waiting = (text) => h("p.soft.waiting", { role: "status" }, text);
export const count = (number) => number.toLocaleString("en-US");
export const percent = (share) => `${(100 * share).toFixed(share && share < 0.095 ? 1 : 0)}%`;
export const options = (names, chosen) => names.map((name) => h("option", { selected: name === chosen }, name));
