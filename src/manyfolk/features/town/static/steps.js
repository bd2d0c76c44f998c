// The list of what a run's study does to people and asks them, which includes whatever was sent to it live.
import { call, pagePath } from "../../api.js";
import { dayAndTime } from "../../clock.js";
import { failure, fill, h } from "../../dom.js";

// Returns the list's `element` and its `refresh`. With `onPick`, each step's time is a button.
export function stepsCard(name, { arm, onPick } = {}) {
  const element = h(".card.steps", { hidden: true });

  function row({ time, text, arms, audience }) {
    const when = onPick ? h("button.plain", { onclick: () => onPick(time) }, dayAndTime(time)) : dayAndTime(time);
    return h("blockquote", {}, text, h(".soft", {}, when, ` · ${arms.join(", ")}${audience}`));
  }

  async function refresh() {
    try {
      const steps = (await call(`${pagePath(name)}/town/steps`)).filter((step) => !arm || step.arms.includes(arm));
      fill(element, h("h3", {}, "What people are told and asked"), steps.map(row)).hidden = !steps.length;
    } catch (error) {
      fill(element, failure(error)).hidden = false;
    }
  }
  refresh();
  return { element, refresh };
}
