// A conversation with one person or a small group.
import { call, runPath, stream } from "./api.js";
import { failure, fill, h, waiting } from "./dom.js";

// Returns the panel's `element`, and `begin(group, arm, at)`. The `invitation` shows until a conversation begins.
export async function talkPanel(name, invitation) {
  const path = `${runPath(name)}/conversations`;
  const element = h(".card.talk");
  let saved = await call(path);
  let shown;

  // `note` is an element to show under the replies, and `typed` is the text to leave in the field.
  function show(conversation, { note, typed = "", isBusy = false } = {}) {
    shown = conversation;
    const heading = h(".heading", {}, h("h3", {}, "Talk"), h("span.claim.inconclusive", {}, "simulated"));
    const others = savedList(saved.filter((other) => other.id !== conversation?.id));
    if (!conversation) {
      fill(element, heading, h("p.soft", {}, invitation), others);
      return;
    }
    const field = h("input", {
      id: "question",
      "aria-label": "Your question",
      placeholder: "Ask a question",
      required: true,
      maxlength: 2000,
      value: typed,
      readonly: isBusy,
    });
    function onsubmit(event) {
      event.preventDefault();
      if (!isBusy) ask(conversation, field.value);
    }
    const form = h("form.actions", { onsubmit }, field, h("button.primary", { disabled: isBusy }, "Ask"));
    fill(element, heading, transcript(conversation), h(".partial-replies"), note, form, others);
  }

  function savedList(conversations) {
    if (!conversations.length) return null;
    function row(conversation) {
      const label = `${conversation.turns[0].question} (${conversation.people.join(", ")})`;
      return h("li", {}, h("button.plain", { onclick: () => show(conversation) }, label));
    }
    const summary = h("summary", {}, `Saved conversations: ${conversations.length}`);
    return h("details.soft", {}, summary, h("ul", {}, conversations.map(row)));
  }

  // The user may open another conversation while the replies come, and that one then stays on show.
  async function ask(conversation, question) {
    const { id, people, arm, at } = conversation;
    const partialReplies = {};
    function showPartialReply({ person, text }) {
      if (!text || shown !== conversation) return;
      partialReplies[person] = text;
      fill(element.querySelector(".partial-replies"), quotations(partialReplies));
    }
    show(conversation, {
      note: waiting("Thinking. A first reply also loads the model."),
      typed: question,
      isBusy: true,
    });
    try {
      const answered = await stream(path, { question, conversation: id, people, arm, at }, showPartialReply);
      saved = [answered, ...saved.filter((other) => other.id !== answered.id)];
      if (shown === conversation) show(answered);
    } catch (error) {
      if (shown === conversation) show(conversation, { note: failure(error), typed: question });
    }
  }

  function begin(group, arm, at) {
    show({ arm, at, people: group.map((one) => one.person), personas: group.map((one) => one.persona), turns: [] });
    element.querySelector("input").focus();
  }

  show(null);
  return { element, begin };
}

// Who is talking, at what moment, and all that has been said.
function transcript({ people, personas, at, turns }) {
  const speakers = people.map((person, place) => h("p.soft", {}, h("b", {}, `Person ${person}. `), personas[place]));
  const moment = at && h("p.soft", {}, `As they were at ${at.slice(0, 16).replace("T", ", ")}.`);
  const said = turns.map(({ question, replies }) => [h("p.question", {}, question), quotations(replies)]);
  return [speakers, moment, h("", { role: "log" }, said)];
}

function quotations(repliesByPerson) {
  return Object.entries(repliesByPerson).map(([person, reply]) =>
    h("blockquote", {}, reply ?? "(no reply)", h(".soft", {}, `Person ${person}, simulated`)),
  );
}
