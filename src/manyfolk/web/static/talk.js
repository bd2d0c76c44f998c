// A conversation with one person or a small group.
import { call, runPath, stream } from "./api.js";
import { failure, fill, h, waiting } from "./dom.js";

export async function talk(name, invitation) {
  const path = `${runPath(name)}/conversations`;
  let saved = await call(path);
  const element = h(".card.talk");
  let shown;

  function show(current, note, typed = "") {
    shown = current;
    const earlier = saved.filter((other) => other.id !== current?.id);
    const reopen = (other) => h("li", {}, h("button.plain", { onclick: () => show(other) }, `${other.turns[0].question} (${other.people.join(", ")})`));
    const past = earlier.length > 0 && h("details.soft", {}, h("summary", {}, `Saved conversations: ${earlier.length}`), h("ul", {}, earlier.map(reopen)));
    const heading = h(".heading", {}, h("h3", {}, "Talk"), h("span.claim.inconclusive", {}, "simulated"));
    if (!current) return void fill(element, heading, h("p.soft", {}, invitation), past);

    const who = current.people.map((person, place) => h("p.soft", {}, h("b", {}, `Person ${person}. `), current.personas[place]));
    const reply = ([person, said]) => h("blockquote", {}, said ?? "(no reply)", h(".soft", {}, `Person ${person}, simulated`));
    const turns = current.turns.map(({ question, replies }) => [h("p.question", {}, question), Object.entries(replies).map(reply)]);
    const busy = note?.classList.contains("waiting");
    const field = h("input", { id: "question", "aria-label": "Your question", placeholder: "Ask a question", required: true, maxlength: 2000, value: typed, readonly: busy });
    async function onsubmit(event) {
      event.preventDefault();
      if (busy) return;
      const asking = { question: field.value, conversation: current.id, people: current.people, arm: current.arm, at: current.at };
      show(current, waiting("Thinking. A first reply also loads the model."), field.value);
      try {
        const replies = {};
        const grown = ({ person, text }) => text && shown === current && fill(element.querySelector(".growing"), Object.entries(Object.assign(replies, { [person]: text })).map(reply));
        const now = await stream(path, asking, grown);
        saved = [now, ...saved.filter((other) => other.id !== now.id)];
        if (shown === current) show(now);
      } catch (error) {
        if (shown === current) show(current, failure(error), asking.question);
      }
    }
    fill(element, heading, who, current.at && h("p.soft", {}, `As they were at ${current.at.slice(0, 16).replace("T", ", ")}.`), h("", { role: "log" }, turns), h(".growing"), note, h("form.actions", { onsubmit }, field, h("button.primary", { disabled: busy }, "Ask")), past);
  }

  function begin(group, arm, at) {
    show({ arm, at, people: group.map((one) => one.person), personas: group.map((one) => one.persona), turns: [] });
    element.querySelector("input").focus();
  }
  show(null);
  return { element, begin };
}
