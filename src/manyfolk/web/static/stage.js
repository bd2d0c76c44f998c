// A canvas that pans and zooms, by mouse, touch or keys, and a clock that plays.
import { h } from "./dom.js";

export const wallTime = (began, minute) => new Date(Date.parse(`${began}Z`) + 60000 * Math.floor(minute));
export const stamp = (began, minute) => wallTime(began, minute).toISOString().slice(0, 19);
const SHOWN = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", hour12: false, timeZone: "UTC" };

// `box` is what shows at first. The ground is drawn only when the view changes, on a canvas of its own.
export function stage({ label, box, ground, figures, picked }) {
  const [below, above] = [h("canvas"), h("canvas", { tabindex: 0, role: "img", "aria-label": `${label} Arrow keys pan, + and − zoom, and Enter picks whoever is nearest the middle.` })];
  const view = { x: (box[0] + box[2]) / 2, y: (box[1] + box[3]) / 2, zoom: 1, scale: 1, ratio: 1 };
  view.left = (x) => above.width / 2 + view.scale * (x - view.x);
  view.top = (y) => above.height / 2 - view.scale * (y - view.y);

  function draw() {
    const pen = above.getContext("2d");
    pen.clearRect(0, 0, above.width, above.height);
    figures(pen, view);
  }
  function redraw() {
    view.ratio = devicePixelRatio;
    for (const canvas of [below, above]) Object.assign(canvas, { width: element.clientWidth * view.ratio, height: element.clientHeight * view.ratio });
    view.scale = 0.94 * view.zoom * Math.min(above.width / (box[2] - box[0] || 1), above.height / (box[3] - box[1] || 1));
    ground(below.getContext("2d"), view);
    draw();
  }
  function pan(right, down) {
    view.x -= (right * view.ratio) / view.scale;
    view.y += (down * view.ratio) / view.scale;
  }
  function zoom(by, right = 0, down = 0) {
    const after = Math.min(80, Math.max(0.5, view.zoom * by));
    const kept = 1 - view.zoom / after;
    pan(-right * kept, -down * kept);
    view.zoom = after;
    redraw();
  }

  let dragged = 0;
  above.onpointerdown = (event) => ((dragged = 0), above.setPointerCapture(event.pointerId));
  above.onpointermove = (event) => {
    if (!above.hasPointerCapture(event.pointerId)) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    pan(event.movementX, event.movementY);
    redraw();
  };
  above.onclick = (event) => dragged < 4 && picked(event.offsetX * view.ratio, event.offsetY * view.ratio);
  above.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.offsetX - above.clientWidth / 2, event.offsetY - above.clientHeight / 2);
  };
  above.onkeydown = (event) => {
    const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const by = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
    if (event.key === "Enter") picked(above.width / 2, above.height / 2);
    if (!step && !by) return;
    event.preventDefault();
    if (step) pan(...step);
    zoom(by ?? 1);
  };
  const zooms = [["+", "Zoom in", 1.5], ["−", "Zoom out", 1 / 1.5]].map(([sign, name, by]) => h("button", { "aria-label": name, onclick: () => zoom(by) }, sign));
  const element = h(".stage", {}, below, above, h(".zoom", {}, zooms));
  new ResizeObserver(() => element.isConnected && redraw()).observe(element);
  return { element, draw };
}

export function nearest(lefts, tops, left, top) {
  const distances = Array.from(lefts, (own, place) => Math.hypot(own - left, tops[place] - top));
  return distances.reduce((best, distance, place) => (distance < distances[best] ? place : best), 0);
}

// `moved` is called at every frame, and `rested` once time stands still.
export function clock({ began, minutes, minute, perSecond, moved, rested }) {
  const slider = h("input", { type: "range", "aria-label": "Time", min: 0, max: minutes - 1, value: Math.min(minute, minutes - 1) });
  const [button, shown] = [h("button", {}, "Play"), h("span")];
  const time = { minute: slider.valueAsNumber };
  let playing = false;
  const tell = () => slider.setAttribute("aria-valuetext", (shown.textContent = wallTime(began, time.minute).toLocaleString("en-GB", SHOWN)));
  function frame(last, now) {
    if (!playing || !slider.isConnected) return;
    slider.value = time.minute = (time.minute + (Math.max(now - last, 0) / 1000) * perSecond) % minutes;
    tell();
    moved();
    playing = requestAnimationFrame((next) => frame(now, next));
  }
  button.onclick = () => {
    cancelAnimationFrame(playing);
    playing = !playing;
    button.textContent = playing ? "Pause" : "Play";
    playing ? frame(performance.now(), performance.now()) : rested();
  };
  slider.oninput = () => ((time.minute = slider.valueAsNumber), tell(), moved());
  slider.onchange = rested;
  tell();
  return Object.assign(time, { element: h(".clock", {}, button, slider, shown) });
}
