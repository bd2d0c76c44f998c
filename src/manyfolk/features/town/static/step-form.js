// The form that sends a step to a run under way. The step lands at the moment and in the arm that are on screen.
import { call } from "../../api.js";
import { dayAndTime } from "../../clock.js";
import { failure, fill, h, waiting } from "../../dom.js";

const STEP_KINDS = { tell: "A message", weather: "A change of weather", ask: "A survey question" };

export function stepForm(path, { shownFrame, onTaken }) {
  const field = (label, control) => h(".field", {}, h("label", { for: control.id }, label), control);
  const kinds = Object.entries(STEP_KINDS).map(([value, label]) => h("option", { value }, label));
  const kind = h("select", { id: "kind", onchange: showFieldsOfKind }, kinds);
  const text = h("textarea", { id: "text" });
  const who = h("input", { id: "who", placeholder: "everyone, or age >= 30" });
  const choices = h("textarea", { id: "choices", value: "Yes\nNo" });
  const onlyThisArm = h("input", { type: "checkbox" });
  const whoField = field("To", who);
  const choicesField = field("Options, one a line", choices);
  const armField = h("label.check", {}, onlyThisArm, "Only in this arm");
  const send = h("button.primary", {}, "Send now");
  const messages = h("");

  function showFieldsOfKind() {
    whoField.hidden = kind.value !== "tell";
    choicesField.hidden = kind.value !== "ask";
    armField.hidden = kind.value === "ask";
  }

  function readStep() {
    const { arm, replicate, now } = shownFrame();
    const step = { [kind.value]: text.value.trim(), shown: { arm, replicate, now } };
    if (kind.value === "ask") step.options = choices.value.split("\n").filter((line) => line.trim());
    else if (onlyThisArm.checked) step.arms = [arm];
    const condition = who.value.trim();
    if (kind.value === "tell" && condition && condition.toLowerCase() !== "everyone") step.who = condition;
    return step;
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (!text.value.trim()) {
      fill(messages, failure({ message: "Write the text first." }));
      return;
    }
    const step = readStep();
    const withdraw = () => call(path, undefined, "DELETE").catch((error) => messages.append(failure(error)));
    const withdrawButton = h("button", { type: "button", onclick: withdraw }, "Withdraw");
    fill(messages, h(".spread", {}, waiting("Waiting for the town to take it…"), withdrawButton));
    send.disabled = true;
    try {
      await call(path, step);
      fill(messages, h("p.soft", { role: "status" }, receipt(step)));
      if (text.value.trim() === step[kind.value]) text.value = "";
      onTaken();
    } catch (error) {
      fill(messages, failure(error));
    } finally {
      send.disabled = false;
    }
  }

  showFieldsOfKind();
  const fields = [field("Send", kind), field("Text", text), whoField, choicesField, armField];
  return h("form.card.sender", { onsubmit }, h("h3", {}, "Step in"), fields, send, messages);
}

function receipt({ shown, arms, ask }) {
  const taken = `Taken for ${dayAndTime(shown.now)}, in ${arms ? `the arm ${arms[0]}` : "every arm"}.`;
  return ask ? `${taken} Answers come with the results.` : taken;
}
