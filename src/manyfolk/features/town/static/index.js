// What the town adds to the app. The shell's features.js describes each export.
import { drawLiveView } from "./live.js";
import { drawReplay } from "./replay.js";

export const tabs = [{ key: "town", label: "Town", draw: drawReplay, byArm: true }];

export const livePanel = { button: "Watch the town live", draw: drawLiveView };

export const world = {
  label: "Town",
  fields: (form) =>
    form.file("Map", ["worlds", "town", "map"], { placeholder: "a generated town", hint: "An OpenStreetMap extract." }),
};

export const stepKinds = [
  {
    order: 40,
    key: ["weather"],
    label: "Change the weather",
    example: () => ({ weather: "Heavy rain all day." }),
    isOffered: (study, worlds) => "town" in worlds,
    isSentence: true,
    hasArms: true,
  },
];
