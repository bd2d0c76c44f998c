// The Election tab: the map and the bar of seats. A click on a state filters the voters below.
import { call, pagePath } from "../../api.js";
import { dot, h, legendKey, percent } from "../../dom.js";
import { drawPeople } from "../../people.js";

export async function drawForecast(panel, name, { arm }) {
  const { unit, candidates, map, note, legend } = await call(
    `${pagePath(name)}/election?${new URLSearchParams({ arm })}`,
  );
  const states = h(".states");
  states.innerHTML = map ?? ""; // The report's own map, which escapes all text.
  const segments = candidates.map((candidate) => barSegment(candidate, unit));
  const card = h(
    ".card",
    {},
    h(".heading", {}, candidates.map(candidateHeading)),
    h(".seats", { role: "img", "aria-label": unit ?? "votes" }, segments),
    states,
    h(
      ".legend",
      {},
      legend.map(([colour, text]) => legendKey(colour, text)),
    ),
    h(".soft", {}, note),
  );
  const voters = await drawPeople(panel, name, { arm, above: card });
  for (const area of states.querySelectorAll("[data-place]")) {
    const pick = () => voters.toggleFilter("state", area.dataset.place.slice(0, 2));
    area.onclick = pick;
    area.onkeydown = (event) => {
      if (event.key === "Enter") pick();
    };
    area.tabIndex = 0;
    area.role = "button";
  }
}

// A candidate's part of the bar. Its width follows their seats, or their share of the vote if there are no seats.
function barSegment({ seats, share, colour }, unit) {
  const size = (unit ? seats : null) ?? share ?? 0;
  return h("span", { style: `flex: ${size}; background: ${colour}` });
}

function candidateHeading({ name, colour, seats, share, chance }) {
  let result = "";
  if (share != null) {
    result = `${(100 * share).toFixed(1)}% of the vote`;
    if (chance != null) result += `, chance ${chanceInWords(chance)}`;
  }
  return h("", {}, h("h3", {}, dot(colour), `${name} ${seats ?? ""}`), h(".soft", {}, result));
}

function chanceInWords(chance) {
  if (chance < 0.01) return "under 1%";
  if (chance > 0.99) return "over 99%";
  return percent(chance);
}
