// Form fields, each bound to one key of the study.
import { API, call } from "./api.js";
import { h, options } from "./dom.js";
import { asList, valueAt } from "./study.js";

export const idOf = (key) => `key-${key.join(".")}`;

const isScalar = (value) => value == null || typeof value === "string";

// The place where problems with a key are shown.
const problemBox = (key) =>
  h(".problem", { id: `${idOf(key)}-problem`, "data-key": JSON.stringify(key), role: "alert" });

function labelled(label, key, control, { hint, wide } = {}) {
  const parts = [h("label", { for: idOf(key) }, label), control, hint && h("small", {}, hint), problemBox(key)];
  return h(wide ? ".field.wide" : ".field", {}, parts);
}

// Stands in for a field whose value is too intricate for the form.
const readOnly = (label, key) =>
  labelled(label, key, h("input", { id: idOf(key), disabled: true, value: "See the study file" }));

const group = (key, ...children) => h(".group", {}, h(".fields", {}, children), problemBox(key));
const section = (title, key, ...children) => h("section.card", {}, h("h3", {}, title), children, problemBox(key));

// The functions that build fields for this study. `change` takes { key, value } or { key, rename }.
export function formFields(study, change, showProblems) {
  // The attributes that bind a control to a key. `read` turns the control's text into the key's value.
  const bound = (key, read) => ({
    id: idOf(key),
    "aria-describedby": `${idOf(key)}-problem`,
    onchange: (event) => change({ key, value: read(event.target.value) }),
  });

  function text(label, key, { hint, wide, placeholder } = {}) {
    const value = valueAt(study, key);
    if (!isScalar(value)) return readOnly(label, key);
    const attributes = { ...bound(key, (typed) => typed.trim() || null), value: value ?? "", placeholder, rows: 1 };
    return labelled(label, key, h(wide ? "textarea" : "input", attributes), { hint, wide });
  }

  // Items are separated by commas. With `lines`, each takes a line, and so may have commas of its own.
  function list(label, key, { hint, placeholder, lines } = {}) {
    const items = asList(valueAt(study, key));
    if (!items.every(isScalar)) return readOnly(label, key);
    function read(typed) {
      const parts = typed.split(lines ? "\n" : ",");
      const words = parts.map((part) => part.trim()).filter(Boolean);
      return words.length ? words : null;
    }
    const attributes = { ...bound(key, read), value: items.join(lines ? "\n" : ", "), placeholder, rows: 2 };
    return labelled(label, key, h(lines ? "textarea" : "input", attributes), { hint });
  }

  // The first choice is the default, and so is left unwritten.
  function choice(label, key, choices) {
    const chosen = valueAt(study, key) ?? choices[0];
    const read = (picked) => (picked === choices[0] ? null : picked);
    return labelled(label, key, h("select", bound(key, read), options([...new Set([...choices, chosen])], chosen)));
  }

  // A text field for a path, with a button that uploads a file and fills the path in.
  function file(label, key, settings) {
    async function onchange(event) {
      const [chosen] = event.target.files;
      if (!chosen) return;
      try {
        change({ key, value: await call(`${API}/files/${encodeURIComponent(chosen.name)}`, chosen, "PUT") });
      } catch (error) {
        showProblems([{ key, message: error.message }]);
      }
    }
    const field = text(label, key, settings);
    const input = field.querySelector("input");
    const upload = h(
      "label.button.upload",
      {},
      "Upload",
      h("input", { type: "file", "aria-label": `Upload: ${label}`, onchange }),
    );
    const pair = h(".pair");
    input.replaceWith(pair);
    pair.append(input, upload);
    return field;
  }

  // A field that renames the last part of the key.
  function name(label, key) {
    function onchange(event) {
      const rename = event.target.value.trim();
      if (rename) change({ key, rename });
    }
    const fieldKey = [...key, "(name)"];
    return labelled(label, fieldKey, h("input", { id: idOf(fieldKey), value: key.at(-1), onchange }));
  }

  // A button that makes one change. A double click counts once.
  function button(label, itsChange) {
    function onclick(event) {
      if (event.detail < 2) change(itsChange);
    }
    return h("button", { type: "button", onclick }, label);
  }

  return { text, list, choice, file, name, button, group, section };
}
