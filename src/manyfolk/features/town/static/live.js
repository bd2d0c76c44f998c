// The live view of a run under way, with a form that sends the run a step.
import { call, pagePath, sleep } from "../../api.js";
import { failure, fill, h, waiting } from "../../dom.js";
import { personaAndMind } from "../../portrait.js";
import { townMap } from "./map.js";

const FRAME_MILLISECONDS = 500; // A watched run takes this long over each ten simulated minutes.
const STEP_KINDS = { tell: "A message", weather: "A change of weather", ask: "A survey question" };
const SLOWED = "The run slows down while you watch. Leave this page to let it go at full speed.";
const TAKEN = "Taken. It joins the study, and the town hurries back to this moment from its last dawn.";

export async function drawLiveView(panel, name) {
  const path = `${pagePath(name)}/live`;
  const time = { minute: 0 };
  const selection = { person: null };
  const title = h("h3");
  const messages = h("");
  const card = h(".card.portrait", {}, h("p.soft", {}, "Pick anyone to see their mind."));
  let map;
  let frameTime; // The simulated time of the latest frame.
  let frameArrived;
  fill(panel, h(".card", {}, waiting("Waiting for the town to live…")));

  // Moves people smoothly through a frame's ten minutes, until the next frame comes.
  function animate() {
    time.minute = Math.min(9.9, (10 * (performance.now() - frameArrived)) / FRAME_MILLISECONDS);
    map.draw();
    if (panel.isConnected) requestAnimationFrame(animate);
  }

  function openMap(frame) {
    map = townMap(frame, { time, selection, onPick: (person) => (selection.person = person) });
    const mapCard = h(
      ".card",
      {},
      h(".actions", {}, title, map.chooser),
      map.element,
      map.legend,
      h(".soft", {}, SLOWED),
    );
    fill(panel, h(".explorer", {}, mapCard, h("", {}, stepForm(path, messages), card)));
    animate();
  }

  function show(frame) {
    if (frame.now !== frameTime) {
      frameTime = frame.now;
      frameArrived = performance.now();
    }
    if (!map) openMap(frame);
    map.load(frame);
    title.textContent = `${frame.now.slice(0, 16).replace("T", ", ")} · ${frame.arm}, replicate ${frame.replicate}`;
    panel.dataset.arm = frame.arm;
    if (frame.person) fill(card, h("h3", {}, `Person ${frame.person.person}`), personaAndMind(frame.person));
  }

  do {
    const query = new URLSearchParams({ ground: !map });
    if (selection.person != null) query.set("person", selection.person);
    const frame = await call(`${path}?${query}`).catch((error) => {
      fill(map ? messages : panel, failure(error));
    });
    if (frame) show(frame);
    await sleep(FRAME_MILLISECONDS / 2);
  } while (panel.isConnected);
}

// The form that posts a step to `path`. It reports what came of that in the element `messages`.
function stepForm(path, messages) {
  const field = (label, control) => h(".field", {}, h("label", { for: control.id }, label), control);
  const kinds = Object.entries(STEP_KINDS).map(([value, label]) => h("option", { value }, label));
  const kind = h("select", { id: "kind", onchange: showFieldsOfKind }, kinds);
  const text = h("textarea", { id: "text", required: true });
  const who = h("input", { id: "who", placeholder: "everyone, or age >= 30" });
  const choices = h("textarea", { id: "choices", value: "Yes\nNo" });
  const onlyThisArm = h("input", { type: "checkbox" });
  const whoField = field("To", who);
  const choicesField = field("Options, one a line", choices);
  const armField = h("label.check", {}, onlyThisArm, "Only in this arm");

  function showFieldsOfKind() {
    whoField.hidden = kind.value !== "tell";
    choicesField.hidden = kind.value !== "ask";
    armField.hidden = kind.value === "ask";
  }

  function readStep() {
    const step = { [kind.value]: text.value };
    if (kind.value === "ask") step.options = choices.value.split("\n").filter((line) => line.trim());
    else if (onlyThisArm.checked) step.arms = [form.closest("[data-arm]").dataset.arm];
    if (kind.value === "tell" && who.value.trim()) step.who = who.value;
    return step;
  }

  async function onsubmit(event) {
    event.preventDefault();
    const step = readStep();
    fill(messages, waiting("Sending…"));
    form.inert = true;
    try {
      await call(path, step);
      fill(messages, h("p.soft", { role: "status" }, step.ask ? `${TAKEN} Answers come with the results.` : TAKEN));
      text.value = "";
    } catch (error) {
      fill(messages, failure(error));
    } finally {
      form.inert = false;
    }
  }

  const fields = [field("Send", kind), field("Text", text), whoField, choicesField, armField];
  const form = h(
    "form.card.sender",
    { onsubmit },
    h("h3", {}, "Step in"),
    fields,
    h("button.primary", {}, "Send now"),
    messages,
  );
  showFieldsOfKind();
  return form;
}
