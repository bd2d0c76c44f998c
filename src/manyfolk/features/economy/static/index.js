// What the economy adds to the app. The shell's features.js describes each export.
import { drawCharts } from "../../charts.js";

export const tabs = [{ key: "society", label: "Society", draw: drawCharts, byArm: true }];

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
