// A run's status, progress and controls, for the list of runs and for the run's own page.
import { call, runPath } from "./api.js";
import { count, failure, h, peopleCount } from "./dom.js";

// A badge borrows its colour from one of the report's claims.
const BADGE_CLASSES = {
  done: "distribution",
  running: "pattern",
  starting: "pattern",
  failed: "none",
  damaged: "none",
};
const ACTIONS = {
  running: ["pause", "stop"],
  pausing: ["stop"],
  paused: ["resume", "stop"],
  stopped: ["resume"],
  failed: ["resume"],
};

// The address of a run's page, from the run's name and perhaps a tab and an arm.
export const runLink = (...parts) => ["#/run", ...parts.filter(Boolean).map(encodeURIComponent)].join("/");

export const badge = (run) => h(`span.claim.${BADGE_CLASSES[run.status] ?? "inconclusive"}`, {}, run.status);

// One line on a run's size, model, cost, start and folder.
export function facts({ name, people, model, spent, started }) {
  const parts = [];
  if (people) parts.push(peopleCount(people));
  if (model) parts.push(model === "none" ? "no model" : model.split("/").pop());
  if (spent.prompts) {
    const money = spent.dollars ? `, $${spent.dollars.toFixed(2)}` : "";
    parts.push(`${count(spent.prompts)} prompts${money}`);
  }
  if (started) parts.push(new Date(started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }));
  parts.push(name.replaceAll("~", "/"));
  return h(".soft", {}, parts.filter(Boolean).join(" · "));
}

// A progress bar, or else the reason why the run ended early, if there is one.
export function progress({ progress: step, why }) {
  if (!step) return why ? h(".soft", {}, why) : null;
  const bar = h("progress", { max: step.total, "aria-label": step.label });
  bar.value = step.done;
  const counted =
    step.total > 0 && h(".step.soft", {}, bar, `${step.label}: ${count(step.done)} of ${count(step.total)}`);
  return [counted, step.trouble && h("p.warning", {}, step.trouble)];
}

// The buttons that pause, stop and resume a run. The `shown` ones are kept while the status is the same, since
// progress redraws often, and a button that is replaced in mid-click is never clicked.
export function controls(run, shown) {
  if (shown?.dataset.status === run.status) return shown;
  const box = h(".actions", { "data-status": run.status });
  for (const action of ACTIONS[run.status] ?? []) {
    const onclick = () => call(runPath(run.name), { action }, "PATCH").catch((error) => box.append(failure(error)));
    const label = run.status === "failed" ? "Try again" : action[0].toUpperCase() + action.slice(1);
    box.append(h("button", { onclick }, label));
  }
  return box;
}
