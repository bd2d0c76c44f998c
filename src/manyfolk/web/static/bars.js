// The shares of one attribute or answer among the filtered people, as bars that filter them further.
import { finePercent, h, options, percent } from "./dom.js";

export const NO_ANSWER = "(none given)";
const MOST_BARS = 12; // A column with more levels than this shows only its commonest.
const COMMONEST = 6;

export const barId = (column, level) => `level-${column}-${level}`;

// A tick marks everyone's share. `labelOf(column, level)` gives the words for a level.
export function barChart({ name: column, question, levels }, { chosenLevel, toggleFilter, labelOf }) {
  const hasEstimates = levels.some((level) => level.estimate);

  function bar({ name: level, share, overall, estimate }) {
    const onclick = () => toggleFilter(column, level);
    const isApart = question && level === NO_ANSWER;
    return h(
      isApart ? "button.level.apart" : "button.level",
      { id: barId(column, level), "aria-pressed": String(chosenLevel === level), onclick },
      h("span", {}, labelOf(column, level)),
      isApart
        ? h("span.soft", {}, "of them all")
        : h(
            "span.meter",
            {},
            h("i", { style: `width: ${100 * share}%` }),
            h("b", { style: `left: ${100 * overall}%` }),
          ),
      h("span.drawn", {}, percent(share)),
      hasEstimates && h("b.estimate", {}, estimate?.estimate != null && finePercent(estimate.estimate)),
    );
  }

  let shown = levels;
  let chooser;
  if (levels.length > MOST_BARS) {
    shown = levels.toSorted((one, other) => other.share - one.share || other.overall - one.overall).slice(0, COMMONEST);
    const onchange = (event) => toggleFilter(column, event.target.value);
    const prompt = h("option", { disabled: true, selected: true }, `All ${levels.length}…`);
    const names = levels.map((level) => level.name);
    chooser = h("select", { id: `any-${column}`, "aria-label": `Any ${column}`, onchange }, prompt, options(names));
  }
  const title = h(".kicker", {}, column.replaceAll("_", " "));
  if (!question) return h(".card", {}, title, shown.map(bar), chooser);
  const head = h(
    ".level.head",
    {},
    h("span"),
    h("span"),
    h("span", {}, "drawn"),
    hasEstimates && h("span", {}, "estimate"),
  );
  const parts = [title, h(".soft.asked", {}, question), head, shown.map(bar), chooser];
  return h(hasEstimates ? ".card.answer.estimated" : ".card.answer", {}, parts);
}
