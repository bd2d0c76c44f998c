// The tabs of a finished run: those that every run has, and those that its features add.
import { runPath } from "./api.js";
import { drawCharts } from "./charts.js";
import { fill, h } from "./dom.js";
import { features } from "./features.js";
import { drawPeople } from "./people.js";
import { drawResults } from "./results.js";
import { drawTables } from "./tables.js";

const RESULTS_TAB = { key: "trust", label: "Results", draw: drawResults };
const LAST_TABS = [
  { key: "people", label: "People", draw: drawPeople, byArm: true },
  { key: "report", label: "Report", draw: drawReport },
  { key: "tables", label: "Tables", draw: drawTables },
];

// A run's tabs, in order. features.js describes their fields.
export function tabsOf(run) {
  const offered = features.filter(({ name }) => run.parts.includes(name)).flatMap((feature) => feature.tabs ?? []);
  const distinct = [...Map.groupBy(offered, (tab) => tab.key).values()].map(joined);
  const added = distinct.filter((tab) => !tab.replaces);
  const last = LAST_TABS.map((tab) => distinct.find(({ replaces }) => replaces === tab.key) ?? tab);
  return [RESULTS_TAB, ...added, ...last];
}

// One tab from those that share a key, each drawn below the last.
function joined(tabs) {
  const parts = tabs.map((tab) => tab.draw);
  if (tabs.some((tab) => tab.withCharts)) parts.push(drawCharts);
  function draw(panel, name, shown) {
    const boxes = parts.map((part, place) => h("", {}, place === 0 && [...panel.children]));
    fill(panel, boxes);
    return Promise.all(parts.map((part, place) => part(boxes[place], name, shown)));
  }
  return { ...tabs[0], draw, withCharts: parts.includes(drawCharts), byArm: tabs.some((tab) => tab.byArm) };
}

function drawReport(panel, name) {
  const address = `${runPath(name)}/report`;
  const save = h("a.button", { href: address, download: "report.html" }, "Download the report");
  fill(panel, h(".actions", {}, save), h("iframe.report", { src: address, title: "The report" }));
}
