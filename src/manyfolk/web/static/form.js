// The form for a study. Keys that it lacks are written in the study file, and it leaves them alone.
import { h } from "./dom.js";
import { at, fields, idOf, listed } from "./fields.js";

const WORLDS = { town: "Town", social: "Social network", economy: "Economy" };
const STEPS = {
  tell: ["Tell people", "Something has happened."],
  ask: ["Ask", null],
  live: ["Let time pass", "1 day"],
  weather: ["Change the weather", "Heavy rain all day."],
  post: ["Have people post", "Have you heard?"],
};
const NESTED = {
  "Basic income, dollars a month": ["set", "basic_income"],
  "Rank the feed by": ["policy", "social", "ranking"],
  "Change turnout, points": ["turnout"],
};
const block = (value) => (value && typeof value === "object" && !Array.isArray(value) ? value : {});

// A study may give its worlds as a list of names.
const worldsOf = ({ worlds }) => (block(worlds) === worlds ? worlds : Object.fromEntries(listed(worlds).map((name) => [name, {}])));

export function form(data, change, complain) {
  const { text, list, choice, file, button, group, section, labelled } = fields(data, change, complain);
  const questions = Object.keys(block(data.questions));

  function question(name) {
    const key = ["questions", name];
    const type = at(data, [...key, "type"]) ?? "single";
    const onchange = (event) => event.target.value.trim() && change({ key, rename: event.target.value.trim() });
    const named = [...key, "(name)"];
    return group(
      key,
      labelled("Short name", named, h("input", { id: idOf(named), value: name, onchange })),
      choice("Type", [...key, "type"], ["single", "multiple", "scale", "matrix", "number", "text"]),
      text("Question", [...key, "text"], { wide: true }),
      (type !== "text" && type !== "number") || at(data, [...key, "options"]) ? list("Options, one a line", [...key, "options"], { lines: true }) : null,
      type === "matrix" && list("Statements, one a line", [...key, "rows"], { lines: true }),
      type === "number" && list("Lowest and highest", [...key, "range"], { placeholder: "0, 100" }),
      type !== "text" && data.humans && text("Column of real answers", ["humans", "answers", name]),
      h(".end", {}, button("Remove", { key })),
    );
  }

  function step(own, number) {
    const key = ["timeline", number];
    const action = Object.keys(STEPS).find((name) => name in block(own));
    const inner = Object.entries(NESTED).find(([, path]) => at(own, path) != null);
    const main = action === "ask" ? list : text;
    const said = ["tell", "weather", "post"].includes(action);
    return group(
      key,
      action ? main(`${number + 1}. ${STEPS[action][0]}`, [...key, action], { wide: said }) : inner ? text(`${number + 1}. ${inner[0]}`, [...key, ...inner[1]]) : h(".wide.soft", {}, `${number + 1}. ${JSON.stringify(own)}`),
      (said ? action !== "weather" : own?.set || own?.turnout) && text("Who", [...key, "who"], { placeholder: "everyone, or age >= 30" }),
      action !== "ask" && action !== "live" && list("In the arms", [...key, "arms"], { placeholder: "all" }),
      h(".end", {}, button("Remove", { key })),
    );
  }

  const worlds = worldsOf(data);
  function world([name, label]) {
    const onchange = ({ target: { checked } }) =>
      change((now) => {
        const { [name]: _, ...others } = worldsOf(now);
        if (!checked && !Object.keys(others).length) return [{ key: ["worlds"] }];
        const spelt = block(now.worlds) === now.worlds ? [] : [{ key: ["worlds"], value: others }];
        return [...spelt, { key: ["worlds", name], value: checked ? {} : null }];
      });
    return h("label.check", {}, h("input", { type: "checkbox", id: idOf(["worlds", name]), checked: name in worlds, onchange }), label);
  }

  const fresh = Array.from({ length: questions.length + 1 }, (_, n) => `question${n + 1}`).find((name) => !questions.includes(name));
  const steps = Array.isArray(data.timeline) ? data.timeline : [];
  const add = (label, value) => button(`+ ${label}`, { key: ["timeline", steps.length], value });
  const addStep = ([action, [label, example]]) => {
    const value = { [action]: example ?? questions, ...(action === "post" && { who: "person < 5" }) };
    const possible = { ask: questions.length, tell: true, live: data.worlds, weather: "town" in worlds, post: "social" in worlds }[action];
    return possible ? add(label, value) : null;
  };
  const onServer = typeof data.model === "object" && data.model !== null;

  return [
    section("Study", [], group(["title"], text("Title", ["title"], { wide: true }))),
    section("People", ["people"], group(["people", "(fields)"],
      file("From", ["people", "from"], { placeholder: "us-adults", hint: "Or your own respondents. Up to 500 MB." }),
      text("How many", ["people", "size"], { placeholder: "10000" }),
      list("States", ["people", "state"], { placeholder: "all, or PA, Ohio" }),
      file("Margins to match", ["people", "margins"], { placeholder: "the census" }),
      list("Break results down by", ["groups"], { placeholder: "party, age_group" }),
      file("Real answers", ["humans", "from"], { placeholder: "none", hint: "They set the level, and check the result." }),
      data.humans && h(".end", {}, button("Use no real answers", { key: ["humans"] })),
    )),
    section("Questions", ["questions"], questions.map(question),
      h(".actions", {}, button("+ Question", { key: ["questions", fresh], value: { text: "Do you agree?", options: ["Yes", "No"] } }))),
    section("Worlds", ["worlds"], h(".actions", {}, Object.entries(WORLDS).map(world)),
      block(data.worlds) === data.worlds && group(["worlds", "(fields)"],
        text("First day", ["start"], { placeholder: "2023-09-13" }),
        "town" in worlds && file("Map", ["worlds", "town", "map"], { placeholder: "a generated town", hint: "An OpenStreetMap extract." }),
        "social" in worlds && choice("Feed ranking", ["worlds", "social", "ranking"], ["time", "popularity", "likeness", "difference"]),
        "economy" in worlds && choice("Basic income is paid by", ["worlds", "economy", "funding"], ["tax", "debt", "outside"]),
      )),
    section("Arms and timeline", ["timeline"],
      group(["(fields)"], list("Arms", ["arms"], { placeholder: "control", hint: "Effects are against the first." }), text("Replicates", ["replicates"], { placeholder: "1" })),
      steps.map(step), h(".actions", {}, Object.entries(STEPS).map(addStep),
        "economy" in worlds && add("Pay a basic income", { set: { basic_income: "1000" } }),
        "social" in worlds && add("Change the feed", { policy: { social: { ranking: "likeness" } } }),
        data.election && add("Change turnout", { turnout: "5" }))),
    section("Model", ["model", "(section)"], group(onServer ? ["model"] : ["model", "(fields)"],
      onServer
        ? [text("Server", ["model", "server"]), text("Model's name", ["model", "name"]), text("Variable that holds the key", ["model", "key"], { hint: "Its name, and never the key." })]
        : text("Model", ["model"], { placeholder: "SmolLM2-1.7B-Instruct", hint: "A name on huggingface.co, or none." }),
      h(".end", {}, onServer ? button("Use this machine", { key: ["model"] }) : button("Use a server", { key: ["model"], value: { server: "http://localhost:11434/v1", name: "llama3.2" } })),
    )),
  ];
}
