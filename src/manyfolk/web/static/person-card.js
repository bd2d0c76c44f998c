// A card on one person at a moment. Only the parts that change are drawn again, so a list stays open, and a click lands.
import { dayAndTime } from "./clock.js";
import { fill, h } from "./dom.js";

const OPEN_AT_FIRST = ["Their day", "Needs, emotions and attitudes", "Latest memories"];

// Returns the card's `element`, and `show(portrait)`. `onPerson` is called with someone whom a row names.
export function personCard(invitation, { action, onPerson } = {}) {
  const element = h(".card.portrait", {}, h("p.soft", {}, invitation));
  const [title, moment, persona, listsBox] = [h("h3"), h(".soft"), h("p.soft"), h("")];
  const lists = new Map();

  function row(entry, at) {
    if (entry.state) return levelRow(entry);
    if (entry.person == null) return timedRow(entry, at);
    const button = h("button.plain", { onclick: () => onPerson(entry.person) }, `Person ${entry.person}`);
    return h("", {}, button, ` (${entry.text})`);
  }

  function list({ title: listTitle, rows }, at) {
    if (!lists.has(listTitle)) {
      const open = OPEN_AT_FIRST.includes(listTitle);
      lists.set(listTitle, { details: h("details", { open }, h("summary", {}, listTitle), h("")) });
    }
    const own = lists.get(listTitle);
    const drawnFrom = JSON.stringify([rows, at.slice(0, 10)]);
    if (own.drawnFrom !== drawnFrom)
      fill(
        own.details.lastChild,
        rows.map((entry) => row(entry, at)),
      );
    own.drawnFrom = drawnFrom;
    return own.details;
  }

  function show({ person, at, persona: description, mind, memories, lists: further = [] }) {
    if (!element.contains(title)) fill(element, h(".spread", {}, title, action), moment, persona, listsBox);
    element.dataset.at = at;
    title.textContent = `Person ${person}`;
    moment.textContent = `As they were on ${dayAndTime(at)}`;
    persona.textContent = description;
    const states = Object.entries(mind).map(([state, value]) => ({ state, value }));
    const all = [{ title: OPEN_AT_FIRST[1], rows: states }, { title: OPEN_AT_FIRST[2], rows: memories }, ...further];
    const wanted = all.filter(({ rows }) => rows.length).map((own) => list(own, at));
    const isSame =
      wanted.length === listsBox.children.length && wanted.every((own, place) => own === listsBox.children[place]);
    if (!isSame) fill(listsBox, wanted);
  }
  return { element, show };
}

function levelRow({ state, value }) {
  const bar = h("span.meter", {}, h("i", { style: `width: ${100 * value}%` }));
  return h(".level", {}, h("span", {}, state), bar, h("span", {}, value.toFixed(2)));
}

// A time on another day than `at` has its date.
function timedRow({ time, text }, at) {
  const date = time.slice(0, 10) !== at.slice(0, 10) && h("small", {}, dayAndTime(time).replace(/,? \d+:\d+$/, ""));
  return h(".entry", {}, h("time", { datetime: time }, time.slice(11, 16)), h("span", {}, date, text));
}
