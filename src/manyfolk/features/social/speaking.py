"""Who feels like speaking, to whom, and of what."""

import numpy as np
from scipy.special import expit

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.clock import DAY, HOUR, TICK
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social.catalogue import NO_TOPIC, Catalogue
from manyfolk.features.social.decisions import SPEAK, WHOM
from manyfolk.features.social.parameters import SocialParameters
from manyfolk.features.social.settings import DailyRates
from manyfolk.features.social.supervisor import cut_ties
from manyfolk.features.social.tie_loops import NOBODY, pick_links
from manyfolk.features.social.ties import Ties

URGES = ("messages", "talks", "posts", "visits")
_WAKING_HOURS = (7, 23)
"""The hours between which everyone is awake, unless another world says when they sleep."""
_STEPS_AWAKE = (_WAKING_HOURS[1] - _WAKING_HOURS[0]) * HOUR / TICK


class Speaking:
    """Decides in each step who wants to message, talk, post or read, to whom, and with which text."""

    def __init__(self, life: Life, ties: Ties, catalogue: Catalogue, daily: DailyRates) -> None:
        self._life, self._ties, self._words = life, ties, catalogue
        self._parameters = life.parameters[SocialParameters]
        self._rates = [getattr(daily, urge) / _STEPS_AWAKE for urge in URGES]
        life.columns["ties"] = ties.degrees.astype(np.int32)
        life.columns["sociable"] = (np.sqrt(ties.degrees) / max(np.sqrt(ties.degrees).mean(), 1e-9)).astype(np.float32)
        life.columns["urges"] = np.zeros((life.size, len(URGES)), bool)

    def draw_urges(self) -> None:
        """Draws who wants to do each thing. Twice the usual number have an impulse, and mood decides which half act."""
        life = self._life
        awake = ~self._doing("sleep")
        life.columns["urges"][:] = False
        if not awake.any():
            return
        for place, (urge, rate) in enumerate(zip(URGES, self._rates, strict=True)):
            chances = 2 * rate * (1 if urge == "visits" else life.columns["sociable"])
            draws = life.uniform_draw(slice(None), "urge", urge, life.second) / np.maximum(chances, 1e-12)
            rows = np.flatnonzero(awake & (draws < 1))
            swayed = 0 if urge == "visits" else life.minds.logit_shift(SPEAK, rows, life.second) @ np.array([1, -1])
            life.columns["urges"][rows, place] = draws[rows] < expit(swayed)

    def wanting(self, urge: str) -> Ints:
        """The people who have an urge in this step. Suspended ones still write, and the supervisor holds it back."""
        return np.flatnonzero(self._life.columns["urges"][:, URGES.index(urge)])

    def partners(self, urge: str, attitudes: Floats) -> tuple[Ints, Ints]:
        """The speakers who find someone awake, and for talk in the same place, with their links to them."""
        life = self._life
        rows = self.wanting(urge)
        in_person = urge == "talks"
        if not len(rows) or (in_person and "activity" not in life.worded):
            return rows[:0], rows[:0]
        away = self._doing("sleep") | (in_person & self._doing("travel"))
        links = pick_links(
            rows,
            life.uniform_draw(rows, "whom", urge, life.second),
            np.exp(life.minds.logit_shift(WHOM, rows, life.second).clip(-60, 60)),
            self._ties.links,
            life.shared["strength"],
            life.shared["cut"][:0] if in_person else cut_ties(life),
            np.where(away, np.int32(NOBODY), life.columns["place"].astype(np.int32) if in_person else np.int32(0)),
            attitudes,
            self._parameters.avoidance,
        )
        return rows[links != NOBODY], links[links != NOBODY]

    def strangers(self, accompanied: Ints) -> Ints:
        """Pairs [pair, 2] in one place who want to talk, but are not among those who found a tie there."""
        life = self._life
        if "activity" not in life.worded:
            return np.zeros((0, 2), int)
        rows = np.setdiff1d(self.wanting("talks"), accompanied, assume_unique=True)
        rows = rows[~self._doing("travel")[rows]]
        rows = rows[np.lexsort((life.uniform_draw(rows, "strangers", life.second), life.columns["place"][rows]))]
        places = life.columns["place"][rows]
        turns = np.arange(len(rows)) - np.searchsorted(places, places)
        seconds = np.flatnonzero(turns % 2)
        return np.column_stack([rows[seconds - 1], rows[seconds]])

    def words(self, urge: str, rows: Ints) -> Ints:
        """Picks each speaker's text: a story, a remark or small talk. The undecided take either side of a topic."""
        life, topics = self._life, list(self._life.minds.topics)
        subject, side, news = (
            life.uniform_draw(rows, purpose, urge, life.second) for purpose in ("subject", "side", "news")
        )
        share = self._parameters.on_topic if topics else 0
        on = np.where(subject < share, subject / max(share, 1e-12) * len(topics), NO_TOPIC).astype(int)
        held = np.select(
            [on == number for number in range(len(topics))] or [on < 0],
            [life.columns[name][rows] for name in topics] or [side],
        )
        words = self._words.words_of(rows, on, (held > 0.4 + 0.2 * side).astype(int))
        odds = np.column_stack([life.columns["keen"][rows], np.ones(len(rows))])
        story = pick(odds / odds.sum(axis=1, keepdims=True), news)
        return np.where(story < len(self._words.stories), story, words)

    def _doing(self, activity: str) -> Flags:
        life = self._life
        if "activity" in life.worded:
            codes, words = life.worded["activity"]
            return life.columns[codes] == words.index(activity)
        awake = _WAKING_HOURS[0] <= life.second % DAY / HOUR < _WAKING_HOURS[1]
        return np.full(life.size, activity == "sleep" and not awake)
