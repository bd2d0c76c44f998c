// The Town tab, which replays one day on the map. Its moment, person and colouring are kept in the address.
import { call, pagePath } from "../../api.js";
import { clock, timestamp } from "../../clock.js";
import { count, failure, fill, h, options } from "../../dom.js";
import { portraitPanel } from "../../portrait.js";
import { recalled, remember } from "../../view.js";
import { townMap } from "./map.js";
import { stepsCard } from "./steps.js";

const DAY = 1440;
const OPENING_MINUTE = 270; // Minutes after dawn, when most people are up.
const LINES = "The followed person's trips take the shortest way by road, and others' a straight line.";

export async function drawReplay(panel, name, { run, arm }) {
  const sinceStart = recalled("minute");
  const query = new URLSearchParams({ arm });
  if (sinceStart != null) query.set("day", Math.floor(sinceStart / DAY));
  const replay = await call(`${pagePath(name)}/town?${query}`);
  const portrait = await portraitPanel(run, arm, {
    momentNow: () => timestamp(replay.dawn, time.minute),
    onPicked: followOnMap,
  });

  async function followOnMap() {
    const { person } = portrait;
    map.showWays([]);
    if (person == null) return;
    const trips = new URLSearchParams({ arm, person, day: replay.day });
    const ways = await call(`${pagePath(name)}/town/ways?${trips}`).catch(() => []); // The panel says what went wrong.
    if (person === portrait.person) map.showWays(ways);
  }

  // The minute counts from this day's dawn, and may lie in another day.
  function goTo(minute) {
    const last = DAY * replay.days.length - 1;
    remember({ minute: Math.min(last, DAY * replay.day + Math.floor(minute)) });
    if (minute >= 0 && minute < DAY) time.moveTo(minute);
    else drawReplay(panel, name, { run, arm }).catch((error) => panel.prepend(failure(error)));
  }

  const minute = sinceStart == null ? OPENING_MINUTE : sinceStart % DAY;
  const time = clock({
    began: replay.dawn,
    minutes: replay.minutes,
    minute: minute < replay.minutes ? minute : 0,
    minutesPerSecond: 12,
    onMove: () => {
      map.draw();
      portrait.keepUp();
    },
    onRest: () => {
      remember({ minute: DAY * replay.day + Math.floor(time.minute) });
      portrait.refresh();
    },
  });
  const map = townMap(replay, { time, selection: portrait, onPick: portrait.pick });
  const onchange = (event) => goTo(DAY * (event.target.selectedIndex - replay.day) + time.minute);
  const dayChooser =
    replay.days.length > 1 &&
    h("select", { id: "day", "aria-label": "Day", onchange }, options(replay.days, replay.days[replay.day]));
  const drawn = replay.people.length < replay.everyone ? `A sample of ${count(replay.people.length)} of the` : "All";
  const note = `${drawn} ${count(replay.everyone)} people, in the first replicate. ${LINES} ${replay.credit ?? ""}`;
  const card = h(
    ".card",
    {},
    h(".actions", {}, dayChooser, map.chooser),
    map.element,
    time.element,
    map.legend,
    h(".soft", {}, note),
  );
  const onPick = (moment) => goTo((Date.parse(`${moment}Z`) - Date.parse(`${replay.dawn}Z`)) / 60000);
  fill(panel, h(".explorer", {}, card, portrait.element), stepsCard(name, { arm, onPick }).element);
  portrait.refresh();
  followOnMap();
}
