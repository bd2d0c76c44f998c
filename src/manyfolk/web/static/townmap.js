// People on the town's map, for a replay and for a run that is under way.
import { fill, h, options } from "./dom.js";
import { nearest, stage } from "./stage.js";

const FILLS = { water: "#cfe3f3", park: "#e1efdc" };
const RAMP = ["#c9d3e0", "#7fb3d5", "#2a7ab0", "#e69f00", "#b03a00"];
const JAM = "#c1121f";

// `time.minute` says when to draw, and `person.person` whom to ring.
export function townMap(first, time, person, picked, colouring = "activity") {
  const { ground, activities, people } = first;
  const [lefts, tops, shades] = [new Float32Array(people.length), new Float32Array(people.length), new Uint8Array(people.length)];
  let starts, episodes, minds, jams;

  function load(crowd) {
    const bytes = (text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
    minds = Object.fromEntries(Object.entries(crowd.minds).map(([state, text]) => [state, bytes(text)]));
    jams = Map.groupBy(crowd.jams, ([began]) => began);
    episodes = crowd.episodes;
    starts = crowd.starts ?? Array.from({ length: people.length + 1 }, (_, row) => 2 * row);
  }

  function place(view) {
    const hour = Math.floor(time.minute / 60) * people.length;
    const levels = minds[colouring];
    const spread = 5 * view.ratio * Math.sqrt(view.zoom);
    for (let row = 0; row < people.length; row++) {
      let at = 4 * starts[row];
      const last = 4 * starts[row + 1] - 4;
      while (at < last && episodes[at + 4] <= time.minute) at += 4;
      const travelling = episodes[at + 1] === ground.travel && at < last;
      const done = travelling ? (time.minute - episodes[at]) / (episodes[at + 4] - episodes[at] || 1) : 0;
      const next = travelling ? at + 4 : at;
      // People at one place are scattered a little, so that a crowd shows.
      const apart = spread * Math.sqrt((row % 13) / 12);
      lefts[row] = view.left(episodes[at + 2] + done * (episodes[next + 2] - episodes[at + 2])) + apart * Math.cos(row * 2.4);
      tops[row] = view.top(episodes[at + 3] + done * (episodes[next + 3] - episodes[at + 3])) + apart * Math.sin(row * 2.4);
      shades[row] = levels ? Math.min(4, levels[hour + row] / 20) : episodes[at + 1];
    }
  }

  function figures(pen, view) {
    place(view);
    const size = view.ratio * Math.min(8, (people.length > 3000 ? 2.5 : 4.5) * Math.sqrt(view.zoom));
    (minds[colouring] ? RAMP : ground.colours).forEach((colour, shade) => {
      pen.fillStyle = colour;
      for (let row = 0; row < people.length; row++) if (shades[row] === shade) pen.fillRect(lefts[row] - size / 2, tops[row] - size / 2, size, size);
    });
    for (const [, x, y, toX, toY, delay] of jams.get(10 * Math.floor(time.minute / 10)) ?? []) {
      pen.beginPath();
      pen.moveTo(view.left(x), view.top(y));
      pen.lineTo(view.left(toX), view.top(toY));
      Object.assign(pen, { strokeStyle: JAM, lineCap: "round", lineWidth: view.ratio * Math.min(7, 1.5 + delay / 20) }).stroke();
    }
    const row = people.indexOf(person.person);
    if (row < 0) return;
    pen.beginPath();
    pen.arc(lefts[row], tops[row], 9 * view.ratio, 0, 7);
    Object.assign(pen, { strokeStyle: "#111827", lineWidth: 2.5 * view.ratio }).stroke();
  }

  function streets(pen, view) {
    for (const [kind, rank, points] of ground.shapes) {
      pen.beginPath();
      for (let i = 0; i < points.length; i += 2) pen.lineTo(view.left(points[i]), view.top(points[i + 1]));
      Object.assign(pen, { fillStyle: FILLS[kind], strokeStyle: rank < 4 ? "#b4bbc6" : "#dde1e6", lineWidth: view.ratio * (rank < 4 ? 2 : 1) });
      kind in FILLS ? pen.fill() : pen.stroke();
    }
  }

  function explain() {
    const steps = RAMP.map((colour, step) => [`${step / 5} to ${(step + 1) / 5}`, colour]);
    const keys = minds[colouring] ? steps : activities.map((activity, code) => [activity, ground.colours[code]]);
    fill(legend, [...keys, ["a queue (line)", JAM]].map(([text, colour]) => h("span", {}, h("span.dot", { style: `background: ${colour}` }), text)));
  }

  load(first);
  const map = stage({ label: "A map of the town.", box: ground.box, ground: streets, figures, picked: (...point) => picked(people[nearest(lefts, tops, ...point)]) });
  const legend = h(".legend");
  const onchange = (event) => ((colouring = event.target.value), explain(), map.draw());
  const chooser = [h("label.soft", { for: "colouring" }, "Colour by"), h("select", { id: "colouring", onchange }, options(["activity", ...Object.keys(minds)], colouring))];
  explain();
  return { ...map, load, legend, chooser, colouring: () => colouring };
}
