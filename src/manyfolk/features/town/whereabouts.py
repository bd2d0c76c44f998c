"""Where an activity is done: at home, on the spot, or out at a place."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, ndtri

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.clock import DAWN, HOUR
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.activity import slot_at
from manyfolk.features.town.anchors.anchors import Anchors
from manyfolk.features.town.anchors.outings import DESTINATIONS, NEAR_OR_FAR, PERIOD_STARTS
from manyfolk.features.town.anchors.routines import LEISURE, SLEEP, SLOTS, STUDY, WORK
from manyfolk.features.town.anchors.strata import age_of, employment_of
from manyfolk.features.town.decisions import FAR, KIND, OUT, Events
from manyfolk.features.town.destinations import NOWHERE, Destinations
from manyfolk.features.town.habits import habitual
from manyfolk.features.town.intentions import be_seen, intention
from manyfolk.features.town.journeys import Sway
from manyfolk.features.town.parameters import TownParameters
from manyfolk.minds.needs import HUNGER, LONELINESS, UNEASE
from manyfolk.stats.logits import from_logits

NO_WISH, AT_HOME, AT_WORK, AT_DESTINATION = -1, 0, 1, 2
"""Where a spotlight person's plan puts them. Each kind of destination follows in turn."""
_STILL_ON_DUTY = 0.4
"""If this share of a routine's people are at work or study in an hour, a pause is a break, and is taken on the spot."""


class Whereabouts:
    def __init__(
        self, life: Life, anchors: Anchors, destinations: Mapping[str, Destinations], logit_shift: Sway
    ) -> None:
        self._life, self._anchors, self._destinations, self._logit_shift = life, anchors, destinations, logit_shift
        self._parameters = life.parameters[TownParameters]
        self._events = Events(self._parameters)
        life.columns |= {name: np.zeros(life.size, np.float32) for name in ("outgoing", "out_base", "duty_base")}
        life.columns["out_luck"] = np.ones(life.size, np.float32)
        life.columns["lingering"] = np.zeros(life.size, bool)
        life.columns["wish"] = np.full(life.size, NO_WISH, np.int8)

    def begin_day(self, day_type: int) -> None:
        life, outings, strata = self._life, self._anchors.outings, self._life.columns["stratum"]
        own = ndtri(habitual(life, slice(None), "outgoing").clip(1e-6, 1 - 1e-6))
        life.columns["outgoing"][:] = (
            outings.by_kind[day_type, employment_of(strata), age_of(strata)] + outings.spread * own
        )
        life.columns["duty_base"][:] = np.nan

    def choose(self, rows: Ints, day_type: int, is_open: Flags) -> Ints:
        """A place for each one's `wanted` activity. Thinking again keeps their luck, so only a change moves them."""
        life, columns = self._life, self._life.columns
        activity, place, home, need, wish = (
            columns[name][rows] for name in ("wanted", "place", "home", "need", "wish")
        )
        fresh, duty = activity != columns["activity"][rows], (activity == WORK) | (activity == STUDY)
        out = self._go_out(rows, fresh, duty, day_type)
        out = (
            np.where(wish == NO_WISH, out, wish != AT_HOME) & (activity != SLEEP) & (need != UNEASE) & (need != HUNGER)
        )
        out &= columns["call"][rows] < 0

        targets = np.where(out, np.where(activity == STUDY, columns["school"][rows], columns["job"][rows]), home)
        roaming = out & np.where(wish == NO_WISH, ~duty, wish >= AT_DESTINATION)
        there = (
            roaming
            & ~fresh
            & (place != home)
            & ~life.shared["closed"][place]
            & ~columns["lingering"][rows]
            & (wish == NO_WISH)
        )
        targets[there] = place[there]
        if (roaming := roaming & ~there).any():
            targets[roaming] = self._somewhere(rows[roaming], is_open)
        closed = out & (targets != NOWHERE) & life.shared["closed"][targets]
        life.minds.experience(rows[closed], self._events.closed, life.second)
        shut = closed | (targets == NOWHERE)
        targets[shut], columns["out_luck"][rows[shut]] = home[shut], 1

        shares = self._anchors.routines.shares[min(slot_at(life) + 2, SLOTS - 1), columns["routine"][rows]]
        on_site = (place == columns["job"][rows]) | (place == columns["school"][rows])
        on_break = (
            on_site
            & ~duty
            & (activity != SLEEP)
            & (shares[:, WORK] + shares[:, STUDY] > _STILL_ON_DUTY)
            & (wish == NO_WISH)
        )
        staying = (~out | shut) & (on_break | (need == HUNGER)) & (need != UNEASE) & ~life.shared["closed"][place]
        columns["lingering"][rows] = staying = staying & (columns["call"][rows] < 0) & (place != home)
        return np.where(staying, place, targets)

    def _go_out(self, rows: Ints, fresh: Flags, duty: Flags, day_type: int) -> Flags:
        life, columns = self._life, self._life.columns
        activity, at_home = columns["wanted"][rows], columns["place"][rows] == columns["home"][rows]
        period = np.searchsorted(PERIOD_STARTS, (life.since_dawn + DAWN) / HOUR, "right")
        base = self._anchors.outings.out[day_type, activity, period] + columns["outgoing"][rows]
        # Whether to commute is settled once a day, so nobody comes back from lunch to a different answer.
        base = np.where(duty & ~at_home, np.fmax(base, columns["duty_base"][rows]), base)
        columns["duty_base"][rows[duty & fresh]] = base[duty & fresh]
        luck = np.where(duty, habitual(life, rows, "commute"), habitual(life, rows, "out", slot_at(life)))
        columns["out_base"][rows[fresh]], columns["out_luck"][rows[fresh]] = base[fresh], luck[fresh]

        base, awake = columns["out_base"][rows], activity != SLEEP
        logits = (
            base
            + intention(life, rows, "out")
            + self._parameters.lonely_urge * ((columns["need"][rows] == LONELINESS) & (activity == LEISURE))
        )
        logits[awake] += self._logit_shift(OUT, rows[awake]) @ np.array([1, -1], np.float32)
        out = columns["out_luck"][rows] < expit(logits)
        be_seen(life, rows[fresh & awake], "out", out[fresh & awake], expit(base[fresh & awake]))
        return out

    def _somewhere(self, rows: Ints, is_open: Flags) -> Ints:
        life, outings, activity = self._life, self._anchors.outings, self._life.columns["wanted"][rows]
        kind_logits = np.log(outings.kinds[activity] + 1e-12) + self._logit_shift(KIND, rows)
        band_logits = np.log(outings.far[activity] + 1e-12) + self._logit_shift(FAR, rows) @ NEAR_OR_FAR
        kinds = pick(from_logits(kind_logits), habitual(life, rows, "kind"))
        bands = pick(from_logits(band_logits), habitual(life, rows, "far"))
        wish = life.columns["wish"][rows]
        kinds = np.where(wish == NO_WISH, kinds, wish - AT_DESTINATION)
        found, luck = np.empty(len(rows), int), habitual(life, rows, "place")
        for kind in np.unique(kinds):
            own = kinds == kind
            origins = life.columns["place"][rows[own]]
            found[own] = self._destinations[DESTINATIONS[kind]].choose(origins, bands[own], luck[own], is_open)
        return found
