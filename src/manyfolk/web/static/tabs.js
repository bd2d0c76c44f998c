// The tabs of a finished run: those that every run has, and those that its features add.
import { API, call, pagePath, runPath } from "./api.js";
import { redesign } from "./design.js";
import { count, failure, fill, h, tableHead } from "./dom.js";
import { features } from "./features.js";
import { drawPeople } from "./people.js";

const EXCEL_ROWS = 2 ** 20;
const RESULTS_TAB = { key: "trust", label: "Results", draw: drawResults };
const LAST_TABS = [
  { key: "people", label: "People", draw: drawPeople, byArm: true },
  { key: "report", label: "Report", draw: drawReport },
  { key: "tables", label: "Tables", draw: drawTables },
];

// A run's tabs, in order. features.js describes their fields.
export function tabsOf(run) {
  const offered = features.filter(({ name }) => run.parts.includes(name)).flatMap((feature) => feature.tabs ?? []);
  const distinct = offered.filter((tab) => tab === offered.find(({ key }) => key === tab.key));
  const added = distinct.filter((tab) => !tab.replaces);
  const last = LAST_TABS.map((tab) => distinct.find(({ replaces }) => replaces === tab.key) ?? tab);
  return [RESULTS_TAB, ...added, ...last];
}

// The report's cards, which give the findings and how far to trust them.
export async function cards(name) {
  const box = h(".cards");
  box.innerHTML = await call(`${pagePath(name)}/cards`); // The report's own templates, which escape all text.
  return box;
}

async function drawResults(panel, name) {
  const [results, runs] = await Promise.all([cards(name), call(`${API}/runs`)]);
  const others = runs.filter((other) => other.status === "done" && other.name !== name);
  const onclick = () => redesign(name).catch((error) => change.after(failure(error)));
  const change = h("button", { onclick }, "Change this study");
  fill(panel, results, h(".actions", {}, change), others.length > 0 && comparisonChooser(name, others));
}

function comparisonChooser(name, others) {
  const choices = others.map((other) => h("option", { value: other.name }, `${other.title} (${other.name})`));
  const chooser = h("select", { id: "other" }, choices);
  function onclick() {
    location.hash = `#/compare/${encodeURIComponent(name)}/${encodeURIComponent(chooser.value)}`;
  }
  return h(".actions", {}, h("label", { for: "other" }, "Set beside"), chooser, h("button", { onclick }, "Compare"));
}

function drawReport(panel, name) {
  const address = `${runPath(name)}/report`;
  const save = h("a.button", { href: address, download: "report.html" }, "Download the report");
  fill(panel, h(".actions", {}, save), h("iframe.report", { src: address, title: "The report" }));
}

async function drawTables(panel, name) {
  function row([table, rows]) {
    const formats = rows < EXCEL_ROWS ? ["csv", "xlsx", "dta", "parquet"] : ["csv", "dta", "parquet"];
    const link = (format) =>
      h("a", { href: `${runPath(name)}/tables/${table}?format=${format}`, download: true }, format);
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, table),
      h("td", {}, count(rows)),
      h("td.formats", {}, formats.map(link)),
    );
  }
  const sizes = await call(`${runPath(name)}/tables`);
  const body = h("tbody", {}, Object.entries(sizes).map(row));
  fill(panel, h(".card", {}, h("table", {}, tableHead(["Table", "Rows", "Download"]), body)));
}
