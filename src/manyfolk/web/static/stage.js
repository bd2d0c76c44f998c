// A canvas that pans and zooms, by mouse, touch or keys.
import { h } from "./dom.js";

const ZOOM_STEP = 1.5;
const ZOOM_KEYS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };
const PAN_KEYS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
const KEY_HELP = "Arrow keys pan, + and − zoom, and Enter picks whoever is nearest the middle.";
const LONGEST_CLICK = 4; // A pointer that moves this many pixels is dragging.

// `box` is the area that shows at first, as [least x, least y, greatest x, greatest y]. The background has a canvas of
// its own, and is drawn only when the view changes. Both draw functions take a 2D context and the view, whose
// `left(x)` and `top(y)` give canvas pixels. `onPick` takes the canvas pixel that was clicked.
export function stage({ label, box, drawBackground, drawForeground, onPick }) {
  const [minX, minY, maxX, maxY] = box;
  const back = h("canvas");
  const front = h("canvas", { tabindex: 0, role: "img", "aria-label": `${label} ${KEY_HELP}` });
  const view = {
    x: (minX + maxX) / 2,
    y: (minY + maxY) / 2,
    zoom: 1,
    scale: 1, // Canvas pixels for each unit of x and y.
    ratio: 1, // Canvas pixels for each CSS pixel.
    left: (x) => front.width / 2 + view.scale * (x - view.x),
    top: (y) => front.height / 2 - view.scale * (y - view.y),
  };

  function draw() {
    const pen = front.getContext("2d");
    pen.clearRect(0, 0, front.width, front.height);
    drawForeground(pen, view);
  }

  function drawAll() {
    view.ratio = devicePixelRatio;
    for (const canvas of [back, front]) {
      canvas.width = element.clientWidth * view.ratio;
      canvas.height = element.clientHeight * view.ratio;
    }
    view.scale = 0.94 * view.zoom * Math.min(front.width / (maxX - minX || 1), front.height / (maxY - minY || 1));
    drawBackground(back.getContext("2d"), view);
    draw();
  }

  function pan(right, down) {
    view.x -= (right * view.ratio) / view.scale;
    view.y += (down * view.ratio) / view.scale;
  }

  // The point that lies `right` and `down` from the middle stays where it is.
  function zoom(factor, right = 0, down = 0) {
    const after = Math.min(80, Math.max(0.5, view.zoom * factor));
    const shift = 1 - view.zoom / after;
    pan(-right * shift, -down * shift);
    view.zoom = after;
    drawAll();
  }

  let dragged = 0;
  front.onpointerdown = (event) => {
    dragged = 0;
    front.setPointerCapture(event.pointerId);
  };
  front.onpointermove = (event) => {
    if (!front.hasPointerCapture(event.pointerId)) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    pan(event.movementX, event.movementY);
    drawAll();
  };
  front.onclick = (event) => {
    if (dragged < LONGEST_CLICK) onPick(event.offsetX * view.ratio, event.offsetY * view.ratio);
  };
  front.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.offsetX - front.clientWidth / 2, event.offsetY - front.clientHeight / 2);
  };
  front.onkeydown = (event) => {
    if (event.key === "Enter") {
      onPick(front.width / 2, front.height / 2);
    } else if (event.key in PAN_KEYS) {
      event.preventDefault();
      pan(...PAN_KEYS[event.key]);
      drawAll();
    } else if (event.key in ZOOM_KEYS) {
      event.preventDefault();
      zoom(ZOOM_KEYS[event.key]);
    }
  };

  const zoomIn = h("button", { "aria-label": "Zoom in", onclick: () => zoom(ZOOM_STEP) }, "+");
  const zoomOut = h("button", { "aria-label": "Zoom out", onclick: () => zoom(1 / ZOOM_STEP) }, "−");
  const element = h(".stage", {}, back, front, h(".zoom", {}, zoomIn, zoomOut));
  new ResizeObserver(() => {
    if (element.isConnected) drawAll();
  }).observe(element);
  return { element, draw };
}

// The index of the point in `lefts` and `tops` that is nearest to the given one.
export function nearest(lefts, tops, left, top) {
  const distances = Array.from(lefts, (itsLeft, place) => Math.hypot(itsLeft - left, tops[place] - top));
  return distances.reduce((best, distance, place) => (distance < distances[best] ? place : best), 0);
}
