// What a run's page shows until there are results: the way to watch it, or the ways to go on after it has stopped.
import { call, runPath } from "./api.js";
import { failure, fill, h } from "./dom.js";
import { features } from "./features.js";
import { changeButton } from "./results.js";
import { recalled, remember } from "./view.js";

const CAPS = { prompts: "Cap on prompts", tokens: "Cap on tokens", dollars: "Cap in dollars" };

const liveFeatures = () => features.filter((feature) => feature.livePanel);

// A note with a button for each feature's live panel. A run that is starting does not yet list its features, so
// `update` reveals the buttons that apply.
export function underWayPanel(name) {
  const element = h("");
  const buttons = new Map();
  for (const feature of liveFeatures()) {
    buttons.set(feature.name, h("button.primary", { onclick: () => watch(feature) }, feature.livePanel.button));
  }

  function watch(feature) {
    remember({ watch: feature.name });
    const panel = h("");
    fill(element, panel);
    feature.livePanel.draw(panel, name, { leave: offer });
  }

  function offer() {
    remember({ watch: null });
    const note = h("p.soft", {}, "Results appear here. The run goes on if you close this tab.");
    fill(element, h(".card", {}, note, [...buttons.values()]));
  }

  function update(run) {
    for (const [feature, button] of buttons) button.hidden = !run.parts.includes(feature);
  }

  const watched = liveFeatures().find((feature) => feature.name === recalled("watch"));
  if (watched) watch(watched);
  else offer();
  return { element, update };
}

export function endedEarlyPanel(run) {
  if (run.status === "damaged") return null;
  const note = h("p.soft", {}, "A changed study is a new run, which takes the answers that it shares from the cache.");
  const records = liveFeatures()
    .filter((feature) => run.parts.includes(feature.name))
    .map((feature) => feature.livePanel.record(run.name));
  return [h(".card", {}, capsForm(run), h(".actions", {}, changeButton(run.name), note)), records];
}

// A field for each cap that the run has, with a button that resumes it under them.
function capsForm({ name, budget, spent }) {
  const caps = Object.keys(CAPS).filter((cap) => budget[cap] != null);
  if (!caps.length) return null;
  const inputs = caps.map((cap) =>
    h("input", {
      id: cap,
      type: "number",
      min: 0,
      step: cap === "dollars" ? "any" : 1,
      placeholder: "none",
      value: budget[cap],
    }),
  );
  const field = (cap, place) => {
    const soFar = h("small", {}, `Spent so far: ${spent[cap].toLocaleString("en-US")}`);
    return h(".field", {}, h("label", { for: cap }, CAPS[cap]), inputs[place], soFar);
  };
  const refusal = h("");
  function onsubmit(event) {
    event.preventDefault();
    const raised = Object.fromEntries(inputs.map((input) => [input.id, input.value || null]));
    call(runPath(name), { action: "resume", budget: raised }, "PATCH").catch((error) => fill(refusal, failure(error)));
  }
  const resume = h(".actions", {}, h("button.primary", {}, "Go on with these caps"));
  return h("form.caps", { onsubmit }, h(".fields", {}, caps.map(field)), resume, refusal);
}
