// People on the town's map, for a replay and for a run that is under way.
import { fill, h, legendKey, options } from "../../dom.js";
import { nearest, stage } from "../../stage.js";
import { recalled, remember } from "../../view.js";
import { drawWays, positionOn } from "./ways.js";

const AREA_COLOURS = { water: "#cfe3f3", park: "#e1efdc" };
const LEVEL_COLOURS = ["#c9d3e0", "#7fb3d5", "#2a7ab0", "#e69f00", "#b03a00"]; // For the fifths of 0 to 1.
const JAM_COLOUR = "#7b2cbf";
// The server sends episodes as one flat list, with these four numbers for each.
const [MINUTE, ACTIVITY, X, Y] = [0, 1, 2, 3];
const EPISODE_LENGTH = 4;

// Draws the people at `time.minute`, with a ring round `selection.person`. `firstData` is a day's replay or a live
// frame, and `load` takes later frames. `showWays` takes the selected person's trips.
export function townMap(firstData, { time, selection, onPick }) {
  const { ground, activities, people } = firstData;
  const lefts = new Float32Array(people.length);
  const tops = new Float32Array(people.length);
  const shades = new Uint8Array(people.length);
  let starts, episodes, minds, jamsByMinute;
  let colouring = recalled("colouring") ?? "activity"; // Or the name of a need, emotion or attitude.
  let ways = [];

  function load(data) {
    minds = Object.fromEntries(Object.entries(data.minds).map(([state, text]) => [state, bytesOf(text)]));
    jamsByMinute = Map.groupBy(data.jams, ([minute]) => minute);
    episodes = data.episodes;
    // A live frame has two episodes for each person, and so needs no list of starts.
    starts = data.starts ?? Array.from({ length: people.length + 1 }, (_, row) => 2 * row);
  }

  // Works out each person's position on the canvas, and the index of their colour.
  function placePeople(view) {
    const firstOfHour = Math.floor(time.minute / 60) * people.length;
    const levels = minds[colouring];
    const spread = 5 * view.ratio * Math.sqrt(view.zoom);
    for (let row = 0; row < people.length; row++) {
      let now = EPISODE_LENGTH * starts[row];
      const last = EPISODE_LENGTH * (starts[row + 1] - 1);
      while (now < last && episodes[now + EPISODE_LENGTH + MINUTE] <= time.minute) now += EPISODE_LENGTH;
      let x = episodes[now + X];
      let y = episodes[now + Y];
      if (episodes[now + ACTIVITY] === ground.travel && now < last) {
        const next = now + EPISODE_LENGTH;
        const done = (time.minute - episodes[now + MINUTE]) / (episodes[next + MINUTE] - episodes[now + MINUTE] || 1);
        x += done * (episodes[next + X] - x);
        y += done * (episodes[next + Y] - y);
      }
      // People at one place are scattered a little, so that a crowd shows.
      let apart = spread * Math.sqrt((row % 13) / 12);
      if (people[row] === selection.person) {
        [x, y] = positionOn(ways, time.minute) ?? [x, y];
        apart = 0;
      }
      lefts[row] = view.left(x) + apart * Math.cos(row * 2.4);
      tops[row] = view.top(y) + apart * Math.sin(row * 2.4);
      shades[row] = levels ? Math.min(4, levels[firstOfHour + row] / 20) : episodes[now + ACTIVITY];
    }
  }

  function drawPeople(pen, view) {
    const size = view.ratio * Math.min(8, (people.length > 3000 ? 2.5 : 4.5) * Math.sqrt(view.zoom));
    const colours = minds[colouring] ? LEVEL_COLOURS : ground.colours;
    colours.forEach((colour, shade) => {
      pen.fillStyle = colour;
      for (let row = 0; row < people.length; row++) {
        if (shades[row] === shade) pen.fillRect(lefts[row] - size / 2, tops[row] - size / 2, size, size);
      }
    });
  }

  function drawJams(pen, view) {
    const jams = jamsByMinute.get(10 * Math.floor(time.minute / 10)) ?? [];
    for (const [, x, y, toX, toY, delay] of jams) {
      pen.beginPath();
      pen.moveTo(view.left(x), view.top(y));
      pen.lineTo(view.left(toX), view.top(toY));
      pen.strokeStyle = JAM_COLOUR;
      pen.lineCap = "round";
      pen.lineWidth = view.ratio * Math.min(7, 1.5 + delay / 20);
      pen.stroke();
    }
  }

  function drawSelection(pen, view) {
    const row = people.indexOf(selection.person);
    if (row < 0) return;
    pen.beginPath();
    pen.arc(lefts[row], tops[row], 9 * view.ratio, 0, 2 * Math.PI);
    pen.strokeStyle = "#111827";
    pen.lineWidth = 2.5 * view.ratio;
    pen.stroke();
  }

  function fillLegend() {
    const keys = minds[colouring]
      ? LEVEL_COLOURS.map((colour, fifth) => legendKey(colour, `${fifth / 5} to ${(fifth + 1) / 5}`))
      : activities.map((activity, code) => legendKey(ground.colours[code], activity));
    fill(legend, keys, legendKey(JAM_COLOUR, "a queue (line)"));
  }

  function changeColouring(event) {
    colouring = event.target.value;
    remember({ colouring });
    fillLegend();
    map.draw();
  }

  function showWays(found) {
    ways = found;
    map.element.dataset.ways = ways.length;
    map.draw();
  }

  load(firstData);
  const map = stage({
    label: "A map of the town.",
    box: ground.box,
    drawBackground: (pen, view) => drawShapes(pen, view, ground.shapes),
    drawForeground: (pen, view) => {
      placePeople(view);
      drawPeople(pen, view);
      drawJams(pen, view);
      drawWays(pen, view, ways, time.minute);
      drawSelection(pen, view);
    },
    onPick: (left, top) => onPick(people[nearest(lefts, tops, left, top)]),
  });
  const legend = h(".legend");
  const chooser = [
    h("label.soft", { for: "colouring" }, "Colour by"),
    h(
      "select",
      { id: "colouring", onchange: changeColouring },
      options(["activity", ...Object.keys(minds)], colouring),
    ),
  ];
  fillLegend();
  return { ...map, load, legend, chooser, showWays };
}

// Fills water and parks, and draws streets. A street with a rank below 4 is a main road.
function drawShapes(pen, view, shapes) {
  for (const [kind, rank, points] of shapes) {
    pen.beginPath();
    for (let i = 0; i < points.length; i += 2) pen.lineTo(view.left(points[i]), view.top(points[i + 1]));
    if (kind in AREA_COLOURS) {
      pen.fillStyle = AREA_COLOURS[kind];
      pen.fill();
    } else {
      pen.strokeStyle = rank < 4 ? "#b4bbc6" : "#dde1e6";
      pen.lineWidth = view.ratio * (rank < 4 ? 2 : 1);
      pen.stroke();
    }
  }
}

function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}
