// The panel that follows one person of a finished run, with a conversation set at the moment on screen.
import { call, pagePath } from "./api.js";
import { failure, fill, h } from "./dom.js";
import { personCard } from "./person-card.js";
import { talkPanel } from "./talk.js";
import { recalled, remember } from "./view.js";

const REFRESH_MILLISECONDS = 600; // While the clock plays, the panel is read again no oftener than this.

// Returns the panel's `element`, the number of the `person` whom it follows, `pick(person)`, and `refresh` and `keepUp`
// for when the clock rests and moves. `momentNow` gives the moment on screen. The person is kept in the address.
export async function portraitPanel(run, arm, { momentNow, onPicked }) {
  const talk = await talkPanel(run, arm, "Pick someone, and then Talk.");
  let shown;
  let requests = 0;
  let isBusy = false;
  const talkButton =
    talk.isPossible && h("button", { id: "talk", onclick: () => talk.begin([shown], shown.at) }, "Talk");
  const card = personCard("Pick anyone to see their mind, their day and their ties.", {
    action: talkButton,
    onPerson: pick,
  });
  const refusal = h("");
  const number = h("input", { id: "person", type: "number", min: 0, max: run.people - 1, required: true });
  function onsubmit(event) {
    event.preventDefault();
    pick(number.valueAsNumber);
  }
  const finder = h(
    "form.actions.finder",
    { onsubmit },
    h("label.soft", { for: "person" }, "Person number"),
    number,
    h("button", {}, "Follow"),
  );
  const element = h("", {}, finder, refusal, card.element, talk.element);
  const panel = { element, person: recalled("person") ?? null, pick, refresh, keepUp };

  async function pick(person) {
    panel.person = person;
    remember({ person });
    onPicked();
    await refresh();
    if (matchMedia("(max-width: 900px)").matches) card.element.scrollIntoView({ block: "nearest" });
  }

  // An answer is dropped if a later request has been made meanwhile.
  async function refresh() {
    if (panel.person == null) return;
    const request = ++requests;
    try {
      const found = await call(
        `${pagePath(run.name)}/people/${panel.person}?${new URLSearchParams({ arm, at: momentNow() })}`,
      );
      if (request !== requests) return;
      if (shown?.person !== found.person) number.value = found.person;
      shown = found;
      fill(refusal);
      card.show(found);
    } catch (error) {
      fill(refusal, failure(error));
    }
  }

  async function keepUp() {
    if (isBusy) return;
    isBusy = true;
    await refresh();
    setTimeout(() => (isBusy = false), REFRESH_MILLISECONDS);
  }
  return panel;
}
