// The charts over time from every section of a run's report, for a feature's tab.
import { call, pagePath } from "./api.js";
import { fill, h, loadIntoHead, waiting } from "./dom.js";

let plotlyLoaded; // Plotly is large, so it is loaded when it is first needed.

// `above` is an element to show before the charts.
export async function drawCharts(panel, name, { above }) {
  const charts = await call(`${pagePath(name)}/charts`);
  if (!charts.length) {
    fill(panel, above ?? h(".card.soft", {}, "This run is too short for any series."));
    return;
  }
  const boxes = charts.map(({ title }) => h(".chart", { role: "img", "aria-label": title }, waiting("Drawing…")));
  const titled = charts.map(({ title }, place) => h("", {}, h("h4", {}, title), boxes[place]));
  const heading = [h("h3", {}, "Every arm, over time"), h(".soft", {}, "Bands are 95% intervals.")];
  fill(panel, above, h(".card", {}, heading, h(".panels", {}, titled)));

  plotlyLoaded ??= loadIntoHead("script", { src: "plotly.js" });
  await plotlyLoaded;
  charts.forEach(({ figure }, place) => {
    Plotly.newPlot(fill(boxes[place]), figure.data, figure.layout, { displayModeBar: false, responsive: true });
  });
}
