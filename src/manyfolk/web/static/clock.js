// A slider over simulated time, with a button that plays it.
import { h } from "./dom.js";

// Simulated time has no time zone, so it is treated as UTC throughout.
const FORMAT = {
  weekday: "short",
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  hour12: false,
  timeZone: "UTC",
};
const dateAt = (began, minute) => new Date(Date.parse(`${began}Z`) + 60000 * Math.floor(minute));

export const dayAndTime = (moment) => dateAt(moment, 0).toLocaleString("en-GB", FORMAT);

// The moment so many minutes after `began`, as the server takes it.
export const timestamp = (began, minute) => dateAt(began, minute).toISOString().slice(0, 19);

// Returns the clock's `element` with its current `minute` and `moveTo(minute)`. `onMove` is called whenever the time changes, and `onRest`
// once it stands still.
export function clock({ began, minutes, minute, minutesPerSecond, onMove, onRest }) {
  const slider = h("input", {
    type: "range",
    "aria-label": "Time",
    min: 0,
    max: minutes - 1,
    value: Math.min(minute, minutes - 1),
  });
  const button = h("button", {}, "Play");
  const label = h("span");
  const time = { minute: slider.valueAsNumber, element: h(".clock", {}, button, slider, label) };
  let isPlaying = false;
  let nextFrame;

  function showTime() {
    label.textContent = dayAndTime(timestamp(began, time.minute));
    slider.setAttribute("aria-valuetext", label.textContent);
  }

  function advance(before, now) {
    if (!isPlaying || !slider.isConnected) return;
    const seconds = Math.max(now - before, 0) / 1000;
    time.minute = (time.minute + seconds * minutesPerSecond) % minutes;
    slider.value = time.minute;
    showTime();
    onMove();
    nextFrame = requestAnimationFrame((next) => advance(now, next));
  }

  button.onclick = () => {
    cancelAnimationFrame(nextFrame);
    isPlaying = !isPlaying;
    button.textContent = isPlaying ? "Pause" : "Play";
    if (isPlaying) advance(performance.now(), performance.now());
    else onRest();
  };
  slider.oninput = () => {
    time.minute = slider.valueAsNumber;
    showTime();
    onMove();
  };
  slider.onchange = onRest;
  time.moveTo = (wanted) => {
    slider.value = wanted;
    slider.oninput();
    onRest();
  };
  showTime();
  return time;
}
