// Shows the server's estimate of a study's people, time and cost.
import { count, h, tableHead } from "./dom.js";

const WIDE_RANGE =
  "The range is wide because the model is asked only about the situations that come up, and only until a sample " +
  "predicts the rest. A cap on prompts bounds it.";

export function estimateView({ people, persona, fit, notes, cost }) {
  const rows = [["People", count(people)]];
  if (fit.length) {
    const gap = Math.max(...fit.map(({ target, achieved }) => Math.abs(target - achieved)));
    rows.push(["Largest gap to a margin", `${(100 * gap).toFixed(2)} points`]);
  }
  rows.push(["Prompts", range(cost.prompts, count)], ["Model time", range(cost.model_seconds, duration)]);
  if (cost.dollars[1] > 0) rows.push(["Money", range(cost.dollars, (dollars) => `$${dollars.toFixed(2)}`)]);
  else if (!cost.priced) rows.push(["Money", "unknown, until the server has a price"]);
  const row = ([name, value]) => h("tr", {}, h("th", { scope: "row" }, name), h("td", {}, value));
  return [
    h("table", {}, rows.map(row)),
    h("p.soft", {}, `The model is told, for example: “${persona}” Cached answers cost nothing.`),
    cost.prompts[1] > 2 * cost.prompts[0] && h("p.soft", {}, WIDE_RANGE),
    notes.map((note) => h("p.soft", {}, note)),
    fit.length > 0 && h("details.soft", {}, h("summary", {}, "Every margin"), marginsTable(fit)),
  ];
}

function marginsTable(fit) {
  const shareCell = (share) => h("td", {}, `${(100 * share).toFixed(1)}%`);
  const row = ({ attribute, level, target, achieved }) =>
    h("tr", {}, h("td", {}, `${attribute}: ${level}`), shareCell(target), shareCell(achieved));
  return h("table", {}, tableHead(["", "Target", "Built"]), fit.map(row));
}

// "3 to 5", or "3" if both ends read the same.
function range(ends, inWords) {
  const [least, most] = ends.map(inWords);
  return least === most ? least : `${least} to ${most}`;
}

const duration = (seconds) => (seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);
