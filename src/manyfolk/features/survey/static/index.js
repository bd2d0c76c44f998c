// What a survey adds to the app's design form. The shell's features.js describes each export.
import { h } from "../../dom.js";
import { asList, stepsOf } from "../../study.js";
import { questionNames, questionsSection } from "./questions.js";

export const newStudy = `format: 1
title: Should the minimum wage rise?
people: {from: us-adults, size: 10000}
groups: [party]
questions:
  wage:
    text: Should the minimum wage rise to $15 an hour?
    options: [Yes, No]
`;

export function peopleFields(form, study) {
  return [
    form.file("Real answers", ["humans", "from"], {
      placeholder: "none",
      hint: "They set the level, and check the result.",
    }),
    study.humans && h(".end", {}, form.button("Use no real answers", { key: ["humans"] })),
  ];
}

export const formSection = questionsSection;

export const stepKinds = [
  {
    order: 20,
    key: ["ask"],
    label: "Ask",
    example: (study) => ({ ask: questionNames(study) }),
    isOffered: (study) => questionNames(study).length > 0,
    isList: true,
    collectsAnswers: true,
  },
];

export function formShape({ questions, humans }) {
  const types = Object.entries(questions ?? {}).map(([name, question]) => [name, question?.type]);
  return [types, Boolean(humans)];
}

// A renamed question gets its new name in the steps that ask it, and among the columns of real answers.
export function changesAfterRename(study, { key: [block, name], rename }) {
  if (block !== "questions" || rename in study.questions) return [];
  const changes = [];
  stepsOf(study).forEach((step, number) => {
    const asked = asList(step?.ask);
    if (asked.includes(name)) {
      changes.push({
        key: ["timeline", number, "ask"],
        value: asked.map((other) => (other === name ? rename : other)),
      });
    }
  });
  if (study.humans?.answers?.[name]) changes.push({ key: ["humans", "answers", name], rename });
  return changes;
}
