// What the social world adds to the app. The shell's features.js describes each export.
import { drawNetwork } from "./network.js";

export const tabs = [{ key: "society", label: "Society", draw: drawNetwork, byArm: true, withCharts: true }];

export const world = {
  label: "Social network",
  fields: (form) =>
    form.choice("Feed ranking", ["worlds", "social", "ranking"], ["time", "popularity", "likeness", "difference"]),
};

const isOffered = (study, worlds) => "social" in worlds;

export const stepKinds = [
  {
    order: 50,
    key: ["post"],
    label: "Have people post",
    example: () => ({ post: "Have you heard?", who: "person < 5" }),
    isOffered,
    isSentence: true,
    hasWho: true,
    hasArms: true,
  },
  {
    order: 70,
    key: ["policy", "social", "ranking"],
    label: "Rank the feed by",
    button: "Change the feed",
    example: () => ({ policy: { social: { ranking: "likeness" } } }),
    isOffered,
    hasArms: true,
  },
];
