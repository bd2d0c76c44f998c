// The map and the bar of seats. A click on a state filters the voters below.
import { call, pagePath } from "./api.js";
import { h, percent } from "./dom.js";
import { people } from "./people.js";

export async function election(panel, name, { arm }) {
  const { unit, candidates, map, note, legend } = await call(`${pagePath(name)}/election?${new URLSearchParams({ arm })}`);
  const part = (own) => h("span", { style: `flex: ${(unit && own.seats) ?? own.share ?? 0}; background: ${own.colour}` });
  const chance = (odds) => (odds < 0.01 ? "under 1%" : odds > 0.99 ? "over 99%" : percent(odds));
  const named = (own) => h("", {}, h("h3", {}, h("span.dot", { style: `background: ${own.colour}` }), `${own.name} ${own.seats ?? ""}`), h(".soft", {}, own.share == null ? "" : `${(100 * own.share).toFixed(1)}% of the vote${own.chance == null ? "" : `, chance ${chance(own.chance)}`}`));
  const picture = h(".states");
  picture.innerHTML = map ?? ""; // The report's own map, which escapes all text.
  const keys = h(".legend", {}, legend.map(([colour, text]) => h("span", {}, h("span.dot", { style: `background: ${colour}` }), text)));
  const top = h(".card", {}, h(".heading", {}, candidates.map(named)), h(".seats", { role: "img", "aria-label": unit ?? "votes" }, candidates.map(part)), picture, keys, h(".soft", {}, note));
  const voters = await people(panel, name, { arm }, top);
  for (const area of picture.querySelectorAll("[data-place]")) {
    const pick = () => voters.toggle("state", area.dataset.place.slice(0, 2));
    Object.assign(area, { onclick: pick, onkeydown: (event) => event.key === "Enter" && pick(), tabIndex: 0, role: "button" });
  }
}
