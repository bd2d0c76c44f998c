// A run's status, progress and controls, for the list and for its own page.
import { call, runPath } from "./api.js";
import { count, failure, h } from "./dom.js";

const LOOKS = { done: "distribution", running: "pattern", starting: "pattern", failed: "none", damaged: "none" };
const ACTIONS = { running: ["pause", "stop"], pausing: ["stop"], paused: ["resume", "stop"], stopped: ["resume"] };

export const link = (...parts) => ["#/run", ...parts.filter(Boolean).map(encodeURIComponent)].join("/");
export const badge = (run) => h(`span.claim.${LOOKS[run.status] ?? "inconclusive"}`, {}, run.status);

export function facts({ name, people, model, spent, started }) {
  const when = started && new Date(started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const cost = spent.prompts && `${count(spent.prompts)} prompts${spent.dollars ? `, $${spent.dollars.toFixed(2)}` : ""}`;
  const parts = [people && `${count(people)} people`, model === "none" ? "no model" : model?.split("/").pop(), cost, when, name.replaceAll("~", "/")];
  return h(".soft", {}, parts.filter(Boolean).join(" · "));
}

export function progress({ progress: step, why }) {
  if (!step) return why && h(".soft", {}, why);
  const bar = h("progress", { max: step.total, "aria-label": step.label });
  bar.value = step.done;
  return h(".step.soft", {}, bar, `${step.label}: ${count(step.done)} of ${count(step.total)}`);
}

// Progress redraws often, and a button that is replaced in mid-click is never clicked. So these stay while they hold.
export function controls(run, kept) {
  if (kept?.dataset.status === run.status) return kept;
  const box = h(".actions", { "data-status": run.status });
  for (const action of ACTIONS[run.status] ?? []) {
    const onclick = () => call(runPath(run.name), { action }, "PATCH").catch((error) => box.append(failure(error)));
    box.append(h("button", { onclick }, action[0].toUpperCase() + action.slice(1)));
  }
  return box;
}
