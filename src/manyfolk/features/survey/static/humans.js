// The design form's fields for real answers: their file, and which of its columns and labels stand for what.
import { columnsOf } from "../../columns.js";
import { h } from "../../dom.js";
import { asList, isMapping, valueAt } from "../../study.js";

const SPREAD_OVER_COLUMNS = ["multiple", "matrix", "ranking", "maxdiff"];

const isSameLabel = (one, other) => String(one).trim().toLowerCase() === String(other).trim().toLowerCase();

export function humansFields(form, study) {
  const file = form.file("Real answers", ["humans", "from"], {
    placeholder: "none",
    hint: study.humans ? "Pick each question's column below." : "They set the level, and check the result.",
  });
  if (!study.humans) return file;
  const { from } = study.humans;
  return [
    file,
    form.column("Column of weights", ["humans", "weight"], from, {
      hint: "Without one, they are raked to the people.",
    }),
    codedColumn(form, study, "Column of arms", ["humans", "arm"], asList(study.arms)),
    form.text("Keep only those where", ["humans", "where"], { placeholder: "all, or Finished = 'True'" }),
    h(".end", {}, form.button("Use no real answers", { key: ["humans"] })),
  ];
}

// The options of a multiple choice or the rows of a matrix, each of which may have a column of its own.
export function partsOf(question) {
  if (question?.type === "multiple") return asList(question.options);
  if (question?.type !== "matrix") return [];
  return isMapping(question.rows) ? Object.keys(question.rows) : asList(question.rows);
}

export function answerColumns(form, study, name) {
  const question = study.questions[name];
  const type = question?.type ?? "single";
  const options = asList(question?.options);
  const tie = (label, measure, meanings, settings) =>
    codedColumn(form, study, label, ["humans", "answers", measure], meanings, settings);
  const withStems = SPREAD_OVER_COLUMNS.includes(type);
  const whole = tie("Column of real answers", name, withStems ? [] : options, { withStems });
  const partField = (part) =>
    tie(`Column for ${part}`, `${name}.${part}`, type === "multiple" ? ["Yes", "No"] : options);
  return [whole, partsOf(question).map(partField)];
}

// A list of the file's columns, and then one of the `meanings` for each label of that column that is not among them.
function codedColumn(form, study, label, key, meanings, settings) {
  const given = valueAt(study, key);
  const name = isMapping(given) ? given.column : given;
  const labels = columnsOf(study.humans.from).find((column) => column.name === name)?.labels ?? [];
  const isPlain = (own) => meanings.some((meaning) => isSameLabel(own, meaning)) && !given.recode?.[own];
  const unknown = meanings.length ? labels.filter((own) => !isPlain(own)) : [];

  function meaningField(own) {
    const toChange = (value) => (latest) => [
      ...(isMapping(valueAt(latest, key)) ? [] : [{ key, value: { column: name } }]),
      { key: [...key, "recode", own], value },
    ];
    const choices = meanings.map((meaning) => [meaning, meaning]);
    return form.pick(`“${own}” in ${name} means`, [...key, "recode", own], choices, { none: "not said", toChange });
  }
  return [form.column(label, key, study.humans.from, settings), unknown.map(meaningField)];
}
