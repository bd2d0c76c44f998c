// What the town adds to the app. The shell's features.js describes each export.
import { drawLiveView } from "./live.js";
import { drawReplay } from "./replay.js";
import { stepsCard } from "./steps.js";

export const tabs = [{ key: "town", label: "Town", draw: drawReplay, byArm: true }];

export const livePanel = {
  button: "Watch the town live",
  draw: drawLiveView,
  record: (name) => stepsCard(name).element,
};

export const world = {
  label: "Town",
  fields: (form) => [
    form.file("Map", ["worlds", "town", "map"], { placeholder: "a generated town", hint: "An OpenStreetMap extract." }),
    form.file("Bus timetable", ["worlds", "town", "transit"], { placeholder: "none", hint: "A GTFS feed, as a zip." }),
  ],
};

function leverFields(form, stepKey) {
  const lever = (label, key, hint) =>
    form.text(label, [...stepKey, "policy", "town", ...key], { placeholder: "as before", hint });
  return [
    lever("Charge for driving to", ["charge", "places"], "A condition on places."),
    lever("Charge, cents", ["charge", "cents"]),
    lever("Bus fare, cents", ["fare"]),
    lever("Buses for each in the timetable", ["bus_frequency"]),
    lever("Fuel, cents a litre", ["fuel_price"]),
    form.list("Streets closed to cars", [...stepKey, "policy", "town", "close"], { placeholder: "as before" }),
  ];
}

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
  {
    order: 42,
    key: ["policy", "town"],
    label: "Change travel",
    example: () => ({ policy: { town: { charge: { places: "kind = 'shop'", cents: "500" } } } }),
    isOffered: (study, worlds) => "town" in worlds,
    isBlock: true,
    fields: leverFields,
    hasArms: true,
  },
];
