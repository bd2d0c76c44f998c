// What the economy adds to the app. The shell's features.js describes each export.
import { call, pagePath } from "../../api.js";
import { fill, h, table } from "../../dom.js";

const NOTE = "Estimates over all replicates, with 95% intervals. Where a text has two wordings, each counts equally.";

async function drawEconomy(panel, name) {
  const { arms, rows } = await call(`${pagePath(name)}/economy`);
  const cells = ([label, period, ...figures]) => [[label, period !== rows[0][1] && h("small", {}, period)], ...figures];
  const figures = h(".measures", {}, table(["", ...arms], rows.map(cells)));
  fill(
    panel,
    h(".card.economy", {}, h("h3", {}, `The economy at the end: ${rows[0]?.[1] ?? ""}`), h(".soft", {}, NOTE), figures),
  );
}

export const tabs = [{ key: "society", label: "Society", draw: drawEconomy, withCharts: true }];

export const world = {
  label: "Economy",
  fields: (form) =>
    form.choice("Basic income is paid by", ["worlds", "economy", "funding"], ["tax", "debt", "outside"]),
};

export const stepKinds = [
  {
    order: 60,
    key: ["set", "basic_income"],
    label: "Basic income, dollars a month",
    button: "Pay a basic income",
    example: () => ({ set: { basic_income: "1000" } }),
    isOffered: (study, worlds) => "economy" in worlds,
    hasWho: true,
    hasArms: true,
  },
];
