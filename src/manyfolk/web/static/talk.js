// A conversation with one person or a small group.
import { call, runPath, sleep, stream } from "./api.js";
import { dayAndTime } from "./clock.js";
import { failure, fill, h, waiting } from "./dom.js";

const NO_MODEL = "This run has no model, so its people cannot talk.";

// Returns the panel's `element`, whether talk `isPossible`, and `begin(group, at)`. It has the conversations of one arm.
// The `invitation` shows until a conversation begins.
export async function talkPanel(run, arm, invitation) {
  const path = `${runPath(run.name)}/conversations`;
  const element = h(".card.talk");
  const savedBox = h("");
  const isPossible = run.model !== "none";
  let saved = [];
  let shown;

  // `note` is an element to show under the replies, and `typed` is the text to leave in the field.
  function show(conversation, { note, typed = "", isBusy = false } = {}) {
    shown = conversation;
    const heading = h(".spread", {}, h("h3", {}, "Talk"), h("span.claim.inconclusive", {}, "simulated"));
    listSaved();
    if (!conversation) {
      fill(element, heading, h("p.soft", {}, isPossible ? invitation : NO_MODEL), savedBox);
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
      if (!isBusy && field.value.trim()) ask(conversation, field.value.trim());
    }
    const form = h("form.actions", { onsubmit }, field, h("button.primary", { disabled: isBusy }, "Ask"));
    const inArm = run.arms.length > 1 && h("p.soft", {}, `In the arm ${arm}.`);
    fill(element, heading, inArm, transcript(conversation), h(".partial-replies"), note, form, savedBox);
  }

  function listSaved() {
    const others = saved.filter((other) => other.id !== shown?.id);
    function row(conversation) {
      const label = `${conversation.turns[0]?.question ?? conversation.waiting} (${conversation.people.join(", ")})`;
      if (conversation.waiting) return h("li.waiting", {}, `${label}: being answered`);
      return h("li", {}, h("button.plain", { onclick: () => show(conversation) }, label));
    }
    const summary = h(
      "summary",
      {},
      `Saved conversations${run.arms.length > 1 ? " in this arm" : ""}: ${others.length}`,
    );
    const open = Boolean(savedBox.firstChild?.open);
    fill(savedBox, others.length > 0 && h("details.soft", { open }, summary, h("ul", {}, others.map(row))));
  }

  async function loadSaved() {
    saved = (await call(path)).filter((conversation) => (conversation.arm ?? run.arms[0]) === arm);
    listSaved();
  }

  // A question from before a reload is still being answered.
  async function awaitUnanswered() {
    while (saved.some((conversation) => conversation.waiting)) {
      await sleep(1000);
      if (!element.isConnected) return;
      await loadSaved().catch(() => {});
    }
  }

  // The user may open another conversation while the replies come, and that one then stays on show.
  async function ask(conversation, question) {
    const { id, people, at } = conversation;
    const partialReplies = {};
    const status = waiting("Thinking. A first reply also loads the model.");
    const request = new AbortController();
    function showPartialReply({ person, text, trouble }) {
      if (trouble) status.textContent = trouble;
      if (!text || shown !== conversation) return;
      status.textContent = "Replying…";
      partialReplies[person] = text;
      fill(element.querySelector(".partial-replies"), quotations(partialReplies));
    }
    function cancel() {
      request.abort();
      call(`${path}?${new URLSearchParams({ question })}`, undefined, "DELETE").catch(() => {});
    }
    const note = h(".spread", {}, status, h("button", { onclick: cancel }, "Cancel"));
    show(conversation, { note, typed: question, isBusy: true });
    try {
      const asking = { question, conversation: id, people, arm, at };
      const answered = await stream(path, asking, showPartialReply, request.signal);
      saved = [answered, ...saved.filter((other) => other.id !== answered.id)];
      if (shown === conversation) show(answered);
      else listSaved();
    } catch (error) {
      if (shown === conversation)
        show(conversation, { note: !request.signal.aborted && failure(error), typed: question });
    }
  }

  function begin(group, at) {
    show({ at, people: group.map((one) => one.person), personas: group.map((one) => one.persona), turns: [] });
    element.querySelector("input").focus();
  }

  await loadSaved();
  show(null);
  awaitUnanswered();
  return { element, begin, isPossible };
}

// Who is talking, at what moment, and all that has been said.
function transcript({ people, personas, at, turns }) {
  const speakers = people.map((person, place) => h("p.soft", {}, h("b", {}, `Person ${person}. `), personas[place]));
  const moment = at && h("p.soft", {}, `As they were on ${dayAndTime(at)}.`);
  const said = turns.map(({ question, replies }) => [h("p.question", {}, question), quotations(replies)]);
  return [speakers, moment, h("", { role: "log" }, said)];
}

function quotations(repliesByPerson) {
  return Object.entries(repliesByPerson).map(([person, reply]) =>
    h("blockquote", {}, reply ?? "(no reply)", h(".soft", {}, `Person ${person}, simulated`)),
  );
}
