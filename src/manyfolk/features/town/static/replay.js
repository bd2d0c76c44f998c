// The Town tab, which replays one day on the map.
import { call, pagePath } from "../../api.js";
import { clock, timestamp } from "../../clock.js";
import { count, failure, fill, h, options } from "../../dom.js";
import { portraitPanel } from "../../portrait.js";
import { townMap } from "./map.js";

const OPENING_MINUTE = 270; // Minutes after dawn, when most people are up.

// `day`, `colouring` and `minute` are given when the user picks another day, so that the view stays as it was.
export async function drawReplay(panel, name, { arm, day, colouring, minute = OPENING_MINUTE }) {
  const query = new URLSearchParams({ arm });
  if (day != null) query.set("day", day);
  const replay = await call(`${pagePath(name)}/town?${query}`);
  const portrait = await portraitPanel(name, arm);

  function openPerson(person) {
    portrait.show(person, timestamp(replay.dawn, time.minute));
    map.draw();
  }

  function changeDay(event) {
    const view = { arm, day: event.target.selectedIndex, colouring: map.colouring(), minute: time.minute };
    drawReplay(panel, name, view).catch((error) => fill(panel, failure(error)));
  }

  const time = clock({
    began: replay.dawn,
    minutes: replay.minutes,
    minute: minute < replay.minutes ? minute : 0,
    minutesPerSecond: 12,
    onMove: () => map.draw(),
    onRest: () => {
      if (portrait.person != null) openPerson(portrait.person);
    },
  });
  const map = townMap(replay, { time, selection: portrait, onPick: openPerson, colouring });
  const dayChooser =
    replay.days.length > 1 &&
    h("select", { id: "day", "aria-label": "Day", onchange: changeDay }, options(replay.days, replay.days[replay.day]));
  const note = `${count(replay.people.length)} people, in the first replicate. Travellers are drawn on a straight line.`;
  const card = h(
    ".card",
    {},
    h(".actions", {}, dayChooser, map.chooser),
    map.element,
    time.element,
    map.legend,
    h(".soft", {}, `${note} ${replay.credit ?? ""}`),
  );
  fill(panel, h(".explorer", {}, card, portrait.element));
}
