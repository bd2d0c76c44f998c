// The design form's sections. Keys that the form lacks are written in the study file, and the form leaves them alone.
import { h } from "./dom.js";
import { features } from "./features.js";
import { formFields, idOf } from "./fields.js";
import { kindOfStep, stepKinds } from "./steps.js";
import { isMapping, stepsOf, worldsOf } from "./study.js";

const EXAMPLE_SERVER = { server: "http://localhost:11434/v1", name: "llama3.2" };

// A problem shows at the longest key that leads to it. A key that ends in "(fields)" or "(section)" attracts none.
export function formSections(study, change, showProblems) {
  const form = formFields(study, change, showProblems);
  return [
    form.section("Study", [], form.group(["title"], form.text("Title", ["title"], { wide: true }))),
    peopleSection(form, study),
    features.map((feature) => feature.formSection?.(form, study)),
    worldsSection(form, study, change),
    timelineSection(form, study),
    modelSection(form, study),
  ];
}

// A text that changes whenever the form needs other fields, or a field must show a newly uploaded file.
export function formShape(study) {
  const { timeline, worlds, model } = study;
  const uploads = JSON.stringify(study).match(/uploads\/[^"]*/g);
  const ofFeatures = features.map((feature) => feature.formShape?.(study));
  return JSON.stringify([
    timeline?.length,
    Array.isArray(worlds),
    Object.keys(worlds ?? {}),
    typeof model === "object",
    uploads,
    ofFeatures,
  ]);
}

function peopleSection(form, study) {
  const fields = [
    form.file("From", ["people", "from"], { placeholder: "us-adults", hint: "Or your own respondents. Up to 500 MB." }),
    form.text("How many", ["people", "size"], { placeholder: "10000" }),
    form.list("States", ["people", "state"], { placeholder: "all, or PA, Ohio" }),
    form.file("Margins to match", ["people", "margins"], { placeholder: "the census" }),
    form.list("Break results down by", ["groups"], { placeholder: "party, age_group" }),
    features.map((feature) => feature.peopleFields?.(form, study)),
  ];
  return form.section("People", ["people"], form.group(["people", "(fields)"], fields));
}

function worldsSection(form, study, change) {
  const chosen = worldsOf(study);
  const offered = features.filter((feature) => feature.world);

  function checkbox({ name, world }) {
    const onchange = ({ target: { checked } }) => change((latest) => worldChanges(latest, name, checked));
    const box = h("input", { type: "checkbox", id: idOf(["worlds", name]), checked: name in chosen, onchange });
    return h("label.check", {}, box, world.label);
  }

  const fields = [
    form.text("First day", ["start"], { placeholder: "2023-09-13" }),
    offered.filter(({ name }) => name in chosen).map(({ world }) => world.fields(form, study)),
  ];
  const settings = isMapping(study.worlds) && form.group(["worlds", "(fields)"], fields);
  return form.section("Worlds", ["worlds"], h(".actions", {}, offered.map(checkbox)), settings);
}

// The changes that add or remove a world. A list of worlds first becomes a mapping, so that each can have settings.
function worldChanges(study, name, isWanted) {
  const others = { ...worldsOf(study) };
  delete others[name];
  if (!isWanted && !Object.keys(others).length) return [{ key: ["worlds"] }];
  const changes = isMapping(study.worlds) ? [] : [{ key: ["worlds"], value: others }];
  return [...changes, { key: ["worlds", name], value: isWanted ? {} : null }];
}

function timelineSection(form, study) {
  const steps = stepsOf(study);
  const arms = form.list("Arms", ["arms"], { placeholder: "control", hint: "Effects are against the first." });
  const replicates = form.text("Replicates", ["replicates"], { placeholder: "1" });
  const addButton = (kind) =>
    form.button(`+ ${kind.button ?? kind.label}`, { key: ["timeline", steps.length], value: kind.example(study) });
  const offered = stepKinds().filter((kind) => kind.isOffered(study, worldsOf(study)));
  return form.section(
    "Arms and timeline",
    ["timeline"],
    form.group(["(fields)"], arms, replicates),
    steps.map((step, number) => stepFields(form, step, number)),
    h(".actions", {}, offered.map(addButton)),
  );
}

function stepFields(form, step, number) {
  const key = ["timeline", number];
  const kind = kindOfStep(step);
  const { hasWho, hasArms } = kind ?? { hasWho: Boolean(step?.set), hasArms: true };
  let main;
  if (kind) {
    const field = kind.isList ? form.list : form.text;
    main = field(`${number + 1}. ${kind.label}`, [...key, ...kind.key], { wide: kind.isSentence });
  } else {
    main = h(".wide.soft", {}, `${number + 1}. ${JSON.stringify(step)}`);
  }
  return form.group(
    key,
    main,
    hasWho && form.text("Who", [...key, "who"], { placeholder: "everyone, or age >= 30" }),
    hasArms && form.list("In the arms", [...key, "arms"], { placeholder: "all" }),
    h(".end", {}, form.button("Remove", { key })),
  );
}

function modelSection(form, study) {
  const isOnServer = typeof study.model === "object" && study.model !== null;
  return form.section("Model", ["model", "(section)"], isOnServer ? serverFields(form) : localModelFields(form));
}

function serverFields(form) {
  return form.group(
    ["model"],
    form.text("Server", ["model", "server"]),
    form.text("Model's name", ["model", "name"]),
    form.text("Variable that holds the key", ["model", "key"], { hint: "Its name, and never the key." }),
    h(".end", {}, form.button("Use this machine", { key: ["model"] })),
  );
}

function localModelFields(form) {
  return form.group(
    ["model", "(fields)"],
    form.text("Model", ["model"], { placeholder: "SmolLM3-3B", hint: "A name on huggingface.co, or none." }),
    h(".end", {}, form.button("Use a server", { key: ["model"], value: EXAMPLE_SERVER })),
  );
}
