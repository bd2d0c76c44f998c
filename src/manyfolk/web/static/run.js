// A run's page, while it is under way and once it has finished, and the page that sets two runs side by side.
import { call, follow, runPath } from "./api.js";
import { failure, fill, h, options, waiting } from "./dom.js";
import { features } from "./features.js";
import { badge, controls, facts, progress, runLink } from "./status.js";
import { cards, tabsOf } from "./tabs.js";

const ENDED_EARLY = ["stopped", "failed", "damaged"];

let armWasChosen = false; // Choosing an arm draws the page again, and the chooser then gets the focus back.

export function runPage(page, name, tabKey = "trust", arm) {
  const heading = h("");
  const progressBox = h("");
  const body = h("", {}, waiting("Opening the run…"));
  let buttons = h("");
  let underWay; // The panel that is shown until the run finishes.
  fill(page, heading, progressBox, buttons, body);

  // Returns true once the run is done, since nothing will change after that.
  async function show(run) {
    document.title = run.title;
    fill(heading, h(".heading", {}, h("h1", {}, run.title), badge(run)), facts(run));
    fill(progressBox, progress(run));
    const newButtons = controls(run, buttons);
    if (newButtons !== buttons) buttons.replaceWith(newButtons);
    buttons = newButtons;

    if (run.status === "done") {
      await drawFinished(body, run, tabKey, arm);
      return true;
    }
    if (ENDED_EARLY.includes(run.status)) {
      underWay = undefined;
      fill(body);
    } else {
      if (!underWay) {
        underWay = underWayPanel(name);
        fill(body, underWay.element);
      }
      underWay.update(run);
    }
    return false;
  }
  follow(runPath(name), page, show, (error) => fill(body, failure(error)));
}

// A note with a button for each feature's live panel. A run that is starting does not yet list its features, so
// `update` reveals the buttons that apply.
function underWayPanel(name) {
  const element = h("");
  const buttons = new Map();
  for (const { name: feature, livePanel } of features) {
    if (!livePanel) continue;
    buttons.set(feature, h("button.primary", { onclick: () => livePanel.draw(element, name) }, livePanel.button));
  }
  const note = h("p.soft", {}, "Results appear here. The run goes on if you close this tab.");
  fill(element, h(".card", {}, note, [...buttons.values()]));

  function update(run) {
    for (const [feature, button] of buttons) button.hidden = !run.parts.includes(feature);
  }
  return { element, update };
}

async function drawFinished(body, run, tabKey, arm) {
  const tabs = tabsOf(run);
  const tab = tabs.find(({ key }) => key === tabKey) ?? tabs[0];
  const link = ({ key, label }) =>
    h("a", { href: runLink(run.name, key, arm), "aria-current": key === tabKey ? "page" : null }, label);
  const chooser = tab.byArm && run.arms.length > 1 && armChooser(run, tabKey, arm);
  const trust = h("");
  const panel = h("", {}, waiting("Reading the results…"));
  fill(body, h("nav.tabs", { "aria-label": "Parts of this run" }, tabs.map(link), chooser), trust, panel);
  if (armWasChosen) document.getElementById("arm")?.focus();
  armWasChosen = false;

  if (tab.byArm) drawTrustLine(trust, run.name).catch((error) => fill(trust, failure(error)));
  try {
    await tab.draw(panel, run.name, { arm: arm ?? run.arms[0] });
  } catch (error) {
    fill(panel, failure(error));
  }
}

function armChooser(run, tabKey, arm) {
  function onchange(event) {
    armWasChosen = true;
    location.hash = runLink(run.name, tabKey, event.target.value);
  }
  return h("select", { id: "arm", "aria-label": "Arm", onchange }, options(run.arms, arm));
}

// A line with each card's overall claim, which opens into the cards. Claims for single measures are left out of it.
async function drawTrustLine(box, name) {
  const allCards = await cards(name);
  const claims = [...allCards.querySelectorAll(".card")].map((card) => card.querySelector("p .claim")).filter(Boolean);
  const byText = Map.groupBy(claims, (claim) => claim.textContent);
  const distinct = [...byText.values()].map(([first]) => first.cloneNode(true));
  fill(box, h("details.card.boundary", {}, h("summary", {}, "How far to trust this", distinct), allCards));
}

export async function comparePage(page, ...names) {
  async function side(name) {
    const run = await call(runPath(name));
    return h("", {}, h("h2", {}, h("a", { href: runLink(name) }, run.title)), facts(run), await cards(name));
  }
  fill(page, waiting("Reading the results…"));
  const sides = await Promise.all(names.map(side));
  fill(page, h("h1", {}, "Two runs"), h(".halves", {}, sides));
}
