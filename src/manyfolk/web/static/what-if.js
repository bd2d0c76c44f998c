// A what-if: a copy of a run's study with one more arm, in which some people read some news.
import { failure, fill, h } from "./dom.js";
import { redesign } from "./redesign.js";
import { kindOfStep } from "./steps.js";
import { asList, asMapping, isMapping } from "./study.js";

// Returns the form's `element`, and `update`, which takes the filtered people. `beginsWith` is the arm on screen.
export function whatIfForm(run, arm) {
  if (run.model === "none") {
    return {
      element: h("p.soft", {}, "A what-if needs a model to read the news, and this run has none."),
      update() {},
    };
  }
  const news = h("textarea", { id: "news", required: true, rows: 2 });
  const note = h("small");
  const button = h("button.primary", {}, "Design this what-if");
  const refusal = h("");
  let who;

  function onsubmit(event) {
    event.preventDefault();
    const changes = (study) => whatIfChanges(study, { tell: news.value.trim(), who, arm });
    redesign(run.name, changes).catch((error) => fill(refusal, failure(error)));
  }

  function update(found, filters) {
    who = found.who;
    button.disabled = found.distributions.some((column) => column.question && column.name in filters);
    const effects = arm === run.arms[0] ? "" : ` Effects are still against ${run.arms[0]}.`;
    note.textContent = button.disabled
      ? "For a what-if, filter by attributes alone."
      : `This adds an arm like ${arm}, in which these people read the news before they answer.${effects}`;
  }

  const field = h(".field", {}, h("label", { for: "news" }, "The news"), news, note);
  const form = h("form", { onsubmit }, field, h(".actions", {}, button), refusal);
  return { element: h("details.what-if", {}, h("summary", {}, "What if they were told…"), form), update };
}

// The new arm has all the steps and parameters of the arm that it begins with.
function whatIfChanges(
  { title = "Untitled study", arms = ["control"], timeline = [], parameters },
  { tell, who, arm },
) {
  let number = 1;
  while (arms.includes(`what-if-${number}`)) number++;
  const added = `what-if-${number}`;
  const steps = timeline.map((step) =>
    asList(step.arms).includes(arm) ? { ...step, arms: [...step.arms, added] } : step,
  );
  const news = who ? { tell, who, arms: [added] } : { tell, arms: [added] };
  const ownParameters = Object.entries(asMapping(parameters)).filter(([, byArm]) => isMapping(byArm) && arm in byArm);
  return [
    { key: ["title"], value: `${title} (${added})` },
    { key: ["arms"], value: [...arms, added] },
    { key: ["timeline"], value: steps.toSpliced(placeForNews(timeline), 0, news) },
    ...ownParameters.map(([name, byArm]) => ({ key: ["parameters", name, added], value: byArm[arm] })),
  ];
}

// The news comes before time passes, or else as late as it can while every question is still asked after it.
function placeForNews(timeline) {
  const firstLived = timeline.findIndex((step) => step.live);
  if (firstLived >= 0) return firstLived;
  const asked = timeline.map((step) => kindOfStep(step)?.questionsOf?.(step) ?? []);
  const lastAsked = asked.flat().map((question) => asked.findLastIndex((questions) => questions.includes(question)));
  return Math.min(timeline.length, ...lastAsked);
}
