// The design form's section for a study's questions.
import { h } from "../../dom.js";
import { asMapping, valueAt } from "../../study.js";
import { answerColumns } from "./humans.js";

const TYPES = ["single", "multiple", "scale", "matrix", "number", "ranking", "maxdiff", "text"];
const NEW_QUESTION = { text: "Do you agree?", options: ["Yes", "No"] };

export const questionNames = (study) => Object.keys(asMapping(study.questions));

export function questionsSection(form, study) {
  const names = questionNames(study);
  const add = form.button("+ Question", { key: ["questions", unusedName(names)], value: NEW_QUESTION });
  const questions = names.map((name) => questionFields(form, study, name));
  return form.section("Questions", ["questions"], questions, h(".actions", {}, add));
}

function questionFields(form, study, name) {
  const key = ["questions", name];
  const type = valueAt(study, [...key, "type"]) ?? "single";
  const hasOptions = (type !== "text" && type !== "number") || valueAt(study, [...key, "options"]);
  return form.group(
    key,
    form.name("Short name", key),
    form.choice("Type", [...key, "type"], TYPES),
    form.text("Question", [...key, "text"], { wide: true }),
    hasOptions && form.list("Options, one a line", [...key, "options"], { lines: true }),
    type === "matrix" && form.list("Statements, one a line", [...key, "rows"], { lines: true }),
    (type === "number" || valueAt(study, [...key, "range"])) &&
      form.list("Lowest and highest", [...key, "range"], { placeholder: "0, 100" }),
    type === "maxdiff" && form.text("Options in a set", [...key, "set_size"], { placeholder: "4" }),
    type === "text" && form.text("How many answer", [...key, "sample"], { placeholder: "12" }),
    type === "text" && form.tick("Sort the answers into themes", [...key, "themes"]),
    form.text("Ask only if", [...key, "if"], { placeholder: "everyone, or cook = 'Yes'" }),
    study.humans && answerColumns(form, study, name),
    h(".end", {}, form.button("Remove", { key })),
  );
}

function unusedName(names) {
  let number = 1;
  while (names.includes(`question${number}`)) number++;
  return `question${number}`;
}
