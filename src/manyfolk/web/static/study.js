// Reads a study's data as the user typed it, which may have any shape. A key is a list, such as ["people", "size"].

export function valueAt(data, key) {
  let value = data;
  for (const part of key) {
    if (value === null || typeof value !== "object") return undefined;
    value = value[part];
  }
  return value;
}

export const isMapping = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
export const asMapping = (value) => (isMapping(value) ? value : {});

export function asList(value) {
  if (value == null) return [];
  return Array.isArray(value) ? value : [value];
}

export const stepsOf = (study) => (Array.isArray(study.timeline) ? study.timeline : []);

// Each world's settings by its name. A study may also give its worlds as a list of names.
export function worldsOf({ worlds }) {
  return isMapping(worlds) ? worlds : Object.fromEntries(asList(worlds).map((name) => [name, {}]));
}
