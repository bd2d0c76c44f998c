// The live view of a run under way, with a form that sends the run a step.
import { call, pagePath, sleep } from "../../api.js";
import { dayAndTime } from "../../clock.js";
import { fill, h, waiting } from "../../dom.js";
import { personCard } from "../../person-card.js";
import { recalled, remember } from "../../view.js";
import { townMap } from "./map.js";
import { stepForm } from "./step-form.js";
import { stepsCard } from "./steps.js";

const FRAME_MILLISECONDS = 500; // A watched run takes this long over each ten simulated minutes.
const SLOWED = "The run slows down while you watch.";
const CATCHING_UP = "The town is catching up to this moment, with the new step in its study.";

export async function drawLiveView(panel, name, { leave }) {
  const path = `${pagePath(name)}/live`;
  const time = { minute: 0 };
  const selection = { person: recalled("person") ?? null };
  const title = h("h3");
  const state = h("span.soft");
  const card = personCard("Pick anyone to see their mind.");
  const leaveButton = h("button", { onclick: leave }, "Stop watching");
  let map;
  let shown; // The latest frame.
  let frameArrived;
  fill(panel, h(".card", {}, waiting("Waiting for the town to live…"), leaveButton));

  // Moves people smoothly through a frame's ten minutes, until the next frame comes.
  function animate() {
    time.minute = Math.min(9.9, (10 * (performance.now() - frameArrived)) / FRAME_MILLISECONDS);
    map.draw();
    if (panel.isConnected) requestAnimationFrame(animate);
  }

  function onPick(person) {
    selection.person = person;
    remember({ person });
  }

  function openMap(frame) {
    map = townMap(frame, { time, selection, onPick });
    const steps = stepsCard(name);
    const form = stepForm(path, { shownFrame: () => shown, onTaken: steps.refresh });
    const mapCard = h(
      ".card",
      {},
      h(".actions", {}, title, map.chooser),
      map.element,
      map.legend,
      h(".actions", {}, leaveButton, state),
    );
    fill(panel, h(".explorer", {}, mapCard, h("", {}, form, card.element)), steps.element);
    animate();
  }

  function show(frame) {
    if (frame.now !== shown?.now) frameArrived = performance.now();
    shown = frame;
    if (!map) openMap(frame);
    map.load(frame);
    title.textContent = `${dayAndTime(frame.now)} · ${frame.arm}, replicate ${frame.replicate}`;
    state.textContent = frame.catching_up ? CATCHING_UP : SLOWED;
    if (frame.person?.person === selection.person) card.show(frame.person);
  }

  do {
    const query = new URLSearchParams({ ground: !map });
    if (selection.person != null) query.set("person", selection.person);
    const frame = await call(`${path}?${query}`).catch(() => null); // The run's page tells of a server that is down.
    if (frame) show(frame);
    await sleep(map ? FRAME_MILLISECONDS / 2 : FRAME_MILLISECONDS / 5);
  } while (panel.isConnected);
}
