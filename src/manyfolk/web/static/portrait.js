// The panel that shows one person as they were at a moment, with a conversation set at that moment.
import { call, pagePath } from "./api.js";
import { failure, fill, h } from "./dom.js";
import { talkPanel } from "./talk.js";

function levelRow([state, value]) {
  const bar = h("span.bar", {}, h("i", { style: `width: ${100 * value}%` }));
  return h(".level", {}, h("span", {}, state), bar, h("span", {}, value.toFixed(2)));
}

function timedRow({ time, text }) {
  const clockTime = h("time", { datetime: time, title: time.replace("T", " ") }, time.slice(11, 16));
  return h(".entry", {}, clockTime, h("span", {}, text));
}

// A list that folds away, or nothing if it has no rows.
function foldingList(title, rows, { open = false } = {}) {
  return rows.length ? h("details", { open }, h("summary", {}, title), rows) : null;
}

export function personaAndMind({ persona, mind, memories }) {
  return [
    h("p.soft", {}, persona),
    foldingList("Needs, emotions and attitudes", Object.entries(mind).map(levelRow), { open: true }),
    foldingList("Latest memories", memories.map(timedRow), { open: true }),
  ];
}

// Returns the panel's `element`, the number of the `person` whom it shows, and `show(person, at)`.
export async function portraitPanel(name, arm) {
  const talk = await talkPanel(name, "Pick someone, and then Talk.");
  const card = h(".card.portrait", {}, h("p.soft", {}, "Pick anyone to see their mind, their day and their ties."));
  const panel = { element: h("", {}, card, talk.element), person: null, show };
  let requests = 0;

  // A row of a feature's list, which tells either of a moment or of another person.
  function listRow(row, at) {
    if (row.person == null) return timedRow(row);
    return h(
      "",
      {},
      h("button.plain", { onclick: () => show(row.person, at) }, `Person ${row.person}`),
      ` (${row.text})`,
    );
  }

  // An answer is dropped if a later request has been made meanwhile.
  async function show(person, at) {
    const request = ++requests;
    const isAnother = panel.person !== person;
    panel.person = person;
    const found = await call(`${pagePath(name)}/people/${person}?${new URLSearchParams({ arm, at })}`).catch(
      (error) => {
        fill(card, failure(error));
      },
    );
    if (!found || request !== requests) return;

    const talkButton = h("button", { id: "talk", onclick: () => talk.begin([found], arm, at) }, "Talk");
    const lists = found.lists.map(({ title, rows }) =>
      foldingList(
        title,
        rows.map((row) => listRow(row, at)),
      ),
    );
    card.dataset.at = at;
    fill(card, h(".heading", {}, h("h3", {}, `Person ${person}`), talkButton), personaAndMind(found), lists);
    if (isAnother && matchMedia("(max-width: 900px)").matches) card.scrollIntoView({ block: "nearest" });
  }
  return panel;
}
