// Form fields, each bound to one key of the study.
import { columnsOf, stemsOf } from "./columns.js";
import { h, options } from "./dom.js";
import { asList, isMapping, valueAt } from "./study.js";
import { upload } from "./uploads.js";

const uploadNotes = new Map(); // By the path of the uploaded file.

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

// The functions that build fields for this study. `change` takes { key, value }, { key, rename } or { key, move_to }.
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
  function list(label, key, { hint, placeholder, lines, wide } = {}) {
    const items = asList(valueAt(study, key));
    if (!items.every(isScalar)) return readOnly(label, key);
    function read(typed) {
      const parts = typed.split(lines ? "\n" : ",");
      const words = parts.map((part) => part.trim()).filter(Boolean);
      return words.length ? words : null;
    }
    const attributes = { ...bound(key, read), value: items.join(lines ? "\n" : ", "), placeholder, rows: 2 };
    return labelled(label, key, h(lines ? "textarea" : "input", attributes), { hint, wide });
  }

  // The first choice is the default, and so is left unwritten.
  function choice(label, key, choices) {
    const chosen = valueAt(study, key) ?? choices[0];
    const read = (picked) => (picked === choices[0] ? null : picked);
    return labelled(label, key, h("select", bound(key, read), options([...new Set([...choices, chosen])], chosen)));
  }

  // A list of [value, words]. The first is for no value. `toChange` makes the change from the value that is picked.
  function pick(
    label,
    key,
    choices,
    { none, hint, chosen = valueAt(study, key), toChange = (value) => ({ key, value }) },
  ) {
    if (!isScalar(chosen)) return readOnly(label, key);
    const isListed = chosen == null || choices.some(([value]) => value === chosen);
    const all = [["", none], ...choices, ...(isListed ? [] : [[chosen, chosen]])];
    const items = all.map(([value, words]) => h("option", { value, selected: value === (chosen ?? "") }, words));
    const onchange = (event) => change(toChange(event.target.value || null));
    return labelled(label, key, h("select", { ...bound(key), onchange }, items), { hint });
  }

  // One of a file's columns, picked from a list if the file can be read. A key may also hold { column, recode }.
  // `withStems` also offers sets of columns, by how their names begin.
  function column(label, key, fileName, { none = "none", hint, withStems } = {}) {
    const columns = columnsOf(fileName);
    const given = valueAt(study, key);
    if (!columns.length) return text(label, isMapping(given) ? [...key, "column"] : key, { placeholder: none, hint });
    const choices = columns.map(({ name, question }) => [name, question ? `${name}: ${question.slice(0, 60)}` : name]);
    if (withStems) choices.unshift(...stemsOf(fileName).map((stem) => [stem, `all that begin ${stem}`]));
    return pick(label, key, choices, { none, hint, chosen: isMapping(given) ? given.column : given });
  }

  // A key that is true or left out. Any other value stays in the study file.
  function tick(label, key) {
    const value = valueAt(study, key);
    if (!isScalar(value)) return readOnly(label, key);
    const onchange = ({ target }) => change({ key, value: target.checked ? "true" : null });
    const checked = ["true", "yes", "on"].includes(value?.toLowerCase());
    const box = h("input", { type: "checkbox", id: idOf(key), checked, onchange });
    return h(".tick", {}, h("label.check", {}, box, label), problemBox(key));
  }

  // A text field for a path, with a button that uploads a file and fills the path in.
  function file(label, key, settings) {
    async function onchange(event) {
      const [chosen] = event.target.files;
      if (!chosen) return;
      try {
        const { path, note } = await upload(chosen);
        uploadNotes.set(path, note);
        change({ key, value: path });
      } catch (error) {
        showProblems([{ key, message: error.message }]);
      }
    }
    const field = text(label, key, { ...settings, hint: uploadNotes.get(valueAt(study, key)) ?? settings.hint });
    const input = field.querySelector("input");
    const chooser = h(
      "label.button.upload",
      {},
      "Upload",
      h("input", { type: "file", "aria-label": `Upload: ${label}`, onchange }),
    );
    const pair = h(".pair");
    input.replaceWith(pair);
    pair.append(input, chooser);
    return field;
  }

  // A field that renames the last part of the key.
  function name(label, key) {
    function onchange(event) {
      const rename = event.target.value.trim();
      if (rename) change({ key, rename });
      else event.target.value = key.at(-1);
    }
    const fieldKey = [...key, "(name)"];
    return labelled(label, fieldKey, h("input", { id: idOf(fieldKey), value: key.at(-1), onchange }));
  }

  // A button that makes one change. A double click counts once.
  function button(label, itsChange, attributes = {}) {
    function onclick(event) {
      if (event.detail < 2) change(itsChange);
    }
    return h("button", { type: "button", onclick, ...attributes }, label);
  }

  return { text, list, choice, pick, column, tick, file, name, button, group, section };
}
