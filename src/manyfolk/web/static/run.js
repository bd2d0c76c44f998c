// A run's page, while it is under way and once it has finished.
import { follow, retryAfterOutage, runPath } from "./api.js";
import { failure, fill, h, options, waiting } from "./dom.js";
import { cards } from "./results.js";
import { badge, controls, facts, progress, runLink } from "./status.js";
import { tabsOf } from "./tabs.js";
import { endedEarlyPanel, underWayPanel } from "./unfinished.js";
import { withView } from "./view.js";

const ENDED_EARLY = ["stopped", "failed", "damaged"];

let armWasChosen = false; // Choosing an arm draws the page again, and the chooser then gets the focus back.

export function runPage(page, name, tabKey = "trust", arm) {
  const heading = h("");
  const progressBox = h("");
  const outage = h(""); // It has a box of its own, so that the rest of the page is still there when the server returns.
  const body = h("", {}, waiting("Opening the run…"));
  let buttons = h("");
  let underWay; // The panel that is shown until the run finishes.
  fill(page, heading, progressBox, buttons, outage, body);

  // Returns true once the run is done, since nothing will change after that.
  async function show(run) {
    document.title = run.title;
    fill(outage);
    fill(heading, h(".spread", {}, h("h1", {}, run.title), badge(run)), facts(run));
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
      fill(body, endedEarlyPanel(run));
    } else {
      if (!underWay) {
        underWay = underWayPanel(name);
        fill(body, underWay.element);
      }
      underWay.update(run);
    }
    return false;
  }
  follow(runPath(name), page, show, (error) => fill(outage, failure(error)));
}

async function drawFinished(body, run, tabKey, arm) {
  const tabs = tabsOf(run);
  const tab = tabs.find(({ key }) => key === tabKey) ?? tabs[0];
  function link({ key, label }) {
    const href = runLink(run.name, key, arm);
    const onclick = (event) => (event.currentTarget.href = withView(href));
    return h("a", { href, onclick, "aria-current": key === tab.key ? "page" : null }, label);
  }
  const chooser = tab.byArm && run.arms.length > 1 && armChooser(run, tabKey, arm);
  const trust = h("");
  const panel = h("", {}, waiting("Reading the results…"));
  fill(body, h("nav.tabs", { "aria-label": "Parts of this run" }, tabs.map(link), chooser), trust, panel);
  if (armWasChosen) document.getElementById("arm")?.focus();
  armWasChosen = false;

  if (tab.byArm || tab.withCharts) drawTrustLine(trust, run.name).catch((error) => fill(trust, failure(error)));
  try {
    await tab.draw(panel, run.name, { run, arm: arm ?? run.arms[0] });
  } catch (error) {
    fill(panel, failure(error));
    retryAfterOutage(error, panel, () => drawFinished(body, run, tabKey, arm));
  }
}

function armChooser(run, tabKey, arm) {
  function onchange(event) {
    armWasChosen = true;
    location.hash = withView(runLink(run.name, tabKey, event.target.value));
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
