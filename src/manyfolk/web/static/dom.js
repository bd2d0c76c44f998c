// Builds elements. Strings are only ever inserted as text, and never parsed as HTML.

// Makes an element from a tag with classes, such as "p.soft", where the default tag is div.
// An attribute whose name begins with "on" is a listener.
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

// Replaces an element's children. Lists are flattened, and false, null and "" are left out.
// If a child had the focus, the new one with the same id gets it.
export function fill(element, ...children) {
  const focusedId = element.contains(document.activeElement) ? document.activeElement.id : "";
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (focusedId) document.getElementById(focusedId)?.focus();
  return element;
}

// Adds a script or a style sheet to the document, and waits for it to load.
export function loadIntoHead(tag, attributes) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${attributes.src ?? attributes.href} did not load. Reload the page.`));
    document.head.append(h(tag, { ...attributes, onload, onerror }));
  });
}

export const failure = (error) => h("p.warning", { role: "alert" }, error.message);
export const waiting = (text) => h("p.soft.waiting", { role: "status" }, text);
export const options = (names, chosen) =>
  names.map((name) => h("option", { value: name, selected: name === chosen }, name));
export const dot = (colour) => h("span.dot", { style: `background: ${colour}` });
export const legendKey = (colour, text) => h("span", {}, dot(colour), text);

export function tableHead(names) {
  const cells = names.map((name) => h("th", {}, name));
  return h("thead", {}, h("tr", {}, cells));
}

export const count = (number) => number.toLocaleString("en-US");

export const peopleCount = (number) => (number === 1 ? "1 person" : `${count(number)} people`);

// A number with so many decimals. `signed` gives a gain its plus.
export function decimal(number, decimals, { signed = false } = {}) {
  const signDisplay = signed ? "exceptZero" : "negative";
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return number.toLocaleString("en-US", { ...digits, signDisplay }).replace("-", "−");
}

export const finePercent = (share) => `${decimal(100 * share, 1)}%`;
export const pointsOfChange = (change) => decimal(100 * change, 1, { signed: true });

// A table that scrolls sideways if it must. The first cell of each row heads it.
export function table(head, rows) {
  const row = ([first, ...rest]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", {}, cell)),
    );
  return h(".scroll", {}, h("table", {}, tableHead(head), h("tbody", {}, rows.map(row))));
}

// A share as a percentage, with a decimal only if it is small.
export function percent(share) {
  const decimals = share && share < 0.095 ? 1 : 0;
  return `${(100 * share).toFixed(decimals)}%`;
}
