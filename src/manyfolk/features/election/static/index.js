// What an election adds to the app. The shell's features.js describes each export.
import { drawForecast } from "./forecast.js";

export const tabs = [{ key: "election", label: "Election", draw: drawForecast, byArm: true, replaces: "people" }];

export const stepKinds = [
  {
    order: 80,
    key: ["turnout"],
    label: "Change turnout, points",
    button: "Change turnout",
    example: () => ({ turnout: "5" }),
    isOffered: (study) => Boolean(study.election),
    hasWho: true,
    hasArms: true,
  },
];
