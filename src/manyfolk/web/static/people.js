// The People tab, which filters a run's people and picks some to talk to.
import { call, pagePath } from "./api.js";
import { redesign } from "./design.js";
import { count, failure, fill, h, options, percent } from "./dom.js";
import { kindOfStep } from "./steps.js";
import { talkPanel } from "./talk.js";

const MOST_BARS = 12; // A column with more levels than this shows only its commonest.
const COMMONEST = 6;
const GROUP_SIZE = 3;
const HELP =
  "Pick a bar to filter by it. The tick marks everyone. These are simulated answers, from the first replicate.";

const barId = (column, level) => `level-${column}-${level}`;

// `above` is an element to show before the charts. It can filter the people through the returned `toggleFilter`.
export async function drawPeople(panel, name, { arm, above }) {
  const filters = {};
  const summary = h(".card");
  const charts = h(".distributions");
  const sample = h(".card");
  const talk = await talkPanel(name, "Pick someone below, and ask them anything.");
  let requests = 0;

  function toggleFilter(column, level) {
    if (filters[column] === level) delete filters[column];
    else filters[column] = level;
    refresh();
  }

  function filterChip([column, level]) {
    function onclick() {
      toggleFilter(column, level);
      document.getElementById(barId(column, level))?.focus();
    }
    return h("button.chip", { onclick, "aria-label": `Remove ${column}: ${level}` }, `${column}: ${level} ×`);
  }

  function whatIfButton({ distributions, who }) {
    const filtersOnAnswers = distributions.some((column) => column.question && column.name in filters);
    if (filtersOnAnswers) return h("span.soft", {}, "For a what-if, filter by attributes alone.");
    const onclick = () =>
      redesign(name, (study) => whatIfChanges(study, who)).catch((error) => summary.append(failure(error)));
    return h("button", { onclick }, "What if they were told…");
  }

  function show(found) {
    const heading = h("h3", { role: "status" }, `${count(found.count)} people, ${percent(found.share)} of all`);
    const toSample = h("button.narrow", { onclick: () => sample.scrollIntoView() }, "Talk to them");
    const actions = h(".actions", {}, heading, Object.entries(filters).map(filterChip), whatIfButton(found), toSample);
    fill(summary, actions, h(".soft", {}, HELP));
    const chart = (column) => barChart(column, filters[column.name], toggleFilter);
    fill(charts, found.distributions.map(chart));
    fill(
      sample,
      h("h3", {}, "Some of them"),
      sampleList(found.people, (group) => talk.begin(group, arm)),
    );
  }

  // An answer is dropped if a later request has been made meanwhile.
  async function refresh() {
    const request = ++requests;
    const found = await call(`${pagePath(name)}/people`, { arm, filters }).catch((error) => {
      summary.append(failure(error));
    });
    if (found && request === requests) show(found);
  }

  await refresh();
  fill(panel, h(".explorer", {}, h("", {}, above, summary, charts), h("", {}, talk.element, sample)));
  return { toggleFilter };
}

// The shares of one attribute or answer among the filtered people, with a tick at everyone's share.
function barChart({ name: column, question, levels }, chosenLevel, toggleFilter) {
  function bar({ name: level, share, overall }) {
    const onclick = () => toggleFilter(column, level);
    return h(
      "button.level",
      { id: barId(column, level), "aria-pressed": String(chosenLevel === level), onclick },
      h("span", {}, level),
      h("span.bar", {}, h("i", { style: `width: ${100 * share}%` }), h("b", { style: `left: ${100 * overall}%` })),
      h("span", {}, percent(share)),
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
  return h(
    question ? ".card.answer" : ".card",
    {},
    title,
    question && h(".soft.asked", {}, question),
    shown.map(bar),
    chooser,
  );
}

// A few of the filtered people, with buttons that start a conversation.
function sampleList(people, beginTalk) {
  if (!people.length) return h("p.soft", {}, "Nobody is all of these. Remove a filter.");
  const button = (label, group) => h("button", { onclick: () => beginTalk(group) }, label);
  function row(someone) {
    const description = h("", {}, h("b", {}, `Person ${someone.person}`), h(".soft", {}, someone.persona));
    return h("li", {}, description, button("Talk", [someone]));
  }
  const group = people.slice(0, GROUP_SIZE);
  return [h("ul.runs", {}, people.map(row)), group.length > 1 && button(`Talk to ${group.length} together`, group)];
}

// The changes that add an arm, in which the people who meet the condition `who` read a message. The message comes
// before time passes, or else before the last questions.
function whatIfChanges({ arms = ["control"], timeline = [] }, who) {
  const arm = `what-if-${arms.length}`;
  const step = { tell: "Write the news here." };
  if (who) step.who = who;
  step.arms = [arm];
  let place = timeline.findIndex((other) => other.live);
  if (place < 0) place = timeline.findLastIndex((other) => kindOfStep(other)?.collectsAnswers);
  if (place < 0) place = timeline.length;
  return [
    { key: ["arms"], value: [...arms, arm] },
    { key: ["timeline"], value: timeline.toSpliced(place, 0, step) },
  ];
}
