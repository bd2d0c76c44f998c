// The columns of the files that a study names, for the form's lists.
import { INTERNAL, call } from "./api.js";

const known = new Map();

// A list of { name, question, labels }. It is empty for a file that cannot be read, whose columns are then typed.
export const columnsOf = (file) => known.get(file) ?? [];

export async function loadColumns(file) {
  // A name with no ending, such as ces2020, stands for data that comes with manyfolk.
  if (typeof file !== "string" || !file.includes(".") || known.has(file)) return;
  const columns = await call(`${INTERNAL}/columns?${new URLSearchParams({ file })}`).catch(() => null);
  if (columns) known.set(file, columns);
}

// The beginnings that several of a file's columns share, such as Q5 for Q5_1 and Q5_2.
export function stemsOf(file) {
  const names = columnsOf(file).map(({ name }) => name);
  const byStem = Map.groupBy(names, (name) => name.match(/^(.+?)[_.]/)?.[1]);
  return [...byStem].filter(([stem, own]) => stem && own.length > 1 && !names.includes(stem)).map(([stem]) => stem);
}
