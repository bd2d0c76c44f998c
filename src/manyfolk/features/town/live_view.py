"""Shows a running town in the app, and takes steps that the app sends. Watching slows a run but does not change it."""

import time
from base64 import b64encode
from typing import Any

import numpy as np

from manyfolk.core.clock import TICK, day_of, moment
from manyfolk.core.errors import InputError
from manyfolk.engine.context import RunContext
from manyfolk.engine.feature import Amend
from manyfolk.engine.simulation.life import Life
from manyfolk.engine.simulation.watching import minds_of, watched_every
from manyfolk.features.town.amending import SentStep, amended
from manyfolk.features.town.map.outline import outline
from manyfolk.features.town.town import Town
from manyfolk.minds.memory import NOTHING
from manyfolk.people.conditions import select
from manyfolk.people.persona import Persona

SECONDS_A_STEP = 0.5
"""The pause after each step while someone is watching."""
_WATCHER_TIMEOUT = 3.0
"""The seconds after the app's last request for a frame at which nobody counts as watching."""


class LiveView:
    """Writes frames of the running town for the app, and takes up the steps that the app sends."""

    def __init__(self, run: RunContext, town: Town, amend: Amend) -> None:
        self._control, self._study, self._town, self._amend = run.folder.control, run.plan.study, town, amend
        self._persona = run.plan.population.persona
        self._outline_written = False

    def attend(self, life: Life) -> None:
        """Takes any step that the app has sent, and writes a frame. It is called as each step begins."""
        self._control.while_paused = lambda: self._look_in(life)
        if self._control.bookmark == (life.key, life.second):
            self._control.bookmark = None
        if self._look_in(life):
            time.sleep(SECONDS_A_STEP)

    def leave(self) -> None:
        """Removes the last frame, once every replicate has ended."""
        self._control.while_paused = lambda: None
        self._control.remove("frame")

    def _look_in(self, life: Life) -> bool:
        """Returns whether someone is watching. While the run catches up, the last frame stays, and steps wait."""
        if self._control.bookmark is not None:
            return False
        sent = self._control.read("inbox")
        if sent is not None:
            self._control.remove("inbox")
            step = SentStep.model_validate(sent)
            self._control.write("receipt", {"refusal": self._why_not(step, life) or self._take(step, life)})
        return self._show(life)

    def _second_of(self, step: SentStep, life: Life) -> int:
        return life.second - int((life.now - step.shown.now).total_seconds()) if step.shown else life.second

    def _why_not(self, step: SentStep, life: Life) -> str | None:
        """The reason why a step cannot land where it was meant to, or could do nothing there."""
        second = self._second_of(step, life)
        # The run can go back only as far as its last checkpoint, which may be this day's dawn.
        is_today = second <= life.second and day_of(second) == day_of(life.second) and second % TICK == 0
        is_same_replicate = not step.shown or (step.shown.arm, step.shown.replicate) == (life.arm, life.replicate)
        if not (is_today and is_same_replicate and second < self._study.times[-1]):
            return "The town has moved on to another day or arm, so the step was not taken. Send it again."
        if step.ask and self._study.model == "none":
            return "This run has no model, so nobody could answer."
        try:
            if step.who and not select(life.state_table(), step.who, ()).any():
                return "Nobody meets this condition just now, so the message was not sent."
        except InputError as error:
            return str(error)
        return None

    def _take(self, step: SentStep, life: Life) -> str:
        """Starts the run again with the step in its study. It returns only if that is refused, with the reason."""
        second, frame = self._second_of(step, life), self._control.read("frame")
        self._control.bookmark = life.key, second
        self._control.write("frame", frame and frame | {"catching_up": True})
        refusal = self._amend(amended(self._study, step, second), life)
        self._control.bookmark = None
        return refusal

    def _show(self, life: Life) -> bool:
        """Writes a frame if someone is watching, and returns whether it did."""
        watcher = self._control.read("watcher", _WATCHER_TIMEOUT)
        if watcher is None:
            return False
        if not self._outline_written:
            shapes = (rows for name, rows in self._town.shared_rows() if name == "shapes")
            self._control.write("ground", outline(self._town.site.places, shapes))
            self._outline_written = True
        levels = minds_of(life).drop("person", "time")
        frame = {"arm": life.arm, "replicate": life.replicate, "now": life.now.isoformat()}
        frame |= {"activities": life.worded["activity"][1], **self._positions(life)}
        frame["minds"] = {
            own.name: b64encode((100 * own.to_numpy()).round().astype(np.uint8)).decode() for own in levels
        }
        frame["jams"] = [[0, *jam] for jam in np.column_stack(list(self._town.jams().values())).round().tolist()]
        picked = (person for person in watcher["picked"] if person in range(life.size))
        frame["picked"] = {person: _person_details(life, person, self._persona) for person in picked}
        self._control.write("frame", frame)
        return True

    def _positions(self, life: Life) -> dict[str, Any]:
        """Two episodes for each watched person, timed in minutes from now: where they were, and where they go."""
        columns, points = life.columns, self._town.site.points
        some = slice(None, None, watched_every(life.size))
        doing = columns["doing"][some]
        going = columns["leader"][some] >= 0
        left, due = (going * (columns[name][some] - life.second) for name in ("left_at", "due_at"))
        here = points[columns["place"][some]]
        there = points[np.where(going, columns["heading"][some], columns["place"][some])]
        episodes = (
            np.column_stack([left / 60, doing, here, np.maximum(due, TICK) / 60, doing, there]).round().astype(int)
        )
        return {"people": life.ids[some].tolist(), "episodes": episodes.ravel().tolist()}


def _person_details(life: Life, row: int, persona: Persona) -> dict[str, Any]:
    """One person's persona, needs, emotions and memories, for the app."""
    held = np.flatnonzero(life.columns["remembered"][row] != NOTHING)
    held = held[life.columns["remembered_at"][row, held].argsort()]
    times = life.columns["remembered_at"][row, held].tolist()
    sentences = life.shared["sentences"][life.columns["remembered"][row, held]]
    return {
        "person": row,
        "at": life.now.isoformat(),
        "persona": persona.text(life.people.row(row, named=True)),
        "mind": {name: float(life.columns[name][row]) for name in minds_of(life).columns[2:]},
        "memories": [
            {"time": moment(life.start, at).isoformat(), "text": text}
            for at, text in zip(times, sentences, strict=True)
        ],
    }
