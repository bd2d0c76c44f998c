"""Chooses where each activity is done: at home, on the spot, or out at a place."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, logit, ndtri

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.clock import DAWN, HOUR
from manyfolk.core.randomness import pick
from manyfolk.engine.simulation.life import Life
from manyfolk.features.town.activity import DAY_TYPE, slot_at
from manyfolk.features.town.base_rates.base_rates import BaseRates
from manyfolk.features.town.base_rates.outings import DESTINATIONS, NEAR_OR_FAR, PERIOD_STARTS
from manyfolk.features.town.base_rates.routines import LEISURE, SLEEP, SLOTS, STUDY, WORK
from manyfolk.features.town.base_rates.strata import age_of, employment_of
from manyfolk.features.town.burdens import Burdens
from manyfolk.features.town.decisions import FAR, KIND, OUT, TownEvents
from manyfolk.features.town.destinations import NOWHERE, Destinations
from manyfolk.features.town.habits import habitual_draw
from manyfolk.features.town.intentions import intention, tally_behaviour
from manyfolk.features.town.journeys import LogitShift
from manyfolk.features.town.parameters import TownParameters
from manyfolk.features.town.travel.trips import CAR
from manyfolk.minds.needs import HUNGER, LONELINESS, UNEASE
from manyfolk.stats.logits import from_logits

NO_WISH, AT_HOME, AT_WORK, AT_DESTINATION = -1, 0, 1, 2
"""The codes of the column `wish`: where a spotlight person's plan puts them. Kind k is `AT_DESTINATION + k`."""
PROMPTED, NOT_PROMPTED = "call", -1
"""The column that holds the number of each person's prompted activity, and its value for someone who has none."""
OUT_DRAW = "out_luck"
"""The column of each person's uniform draw for going out. They go out if it is under their probability of doing so."""
_STILL_ON_DUTY = 0.4
"""If this share of a routine's people are at work or study in an hour, a pause is a break, and is taken on the spot."""


class Whereabouts:
    """Decides whether people go out for an activity, and to which place."""

    def __init__(
        self,
        life: Life,
        base_rates: BaseRates,
        destinations: Mapping[str, Destinations],
        logit_shift: LogitShift,
        burdens: Burdens,
    ) -> None:
        self._life, self._base_rates, self._destinations = life, base_rates, destinations
        self._logit_shift, self._burdens = logit_shift, burdens
        self._parameters = life.parameters[TownParameters]
        self._events = TownEvents(self._parameters)
        life.columns |= {name: np.zeros(life.size, np.float32) for name in ("outgoing", "out_base", "duty_base")}
        life.columns[OUT_DRAW] = np.ones(life.size, np.float32)
        life.columns["lingering"] = np.zeros(life.size, bool)
        life.columns["wish"] = np.full(life.size, NO_WISH, np.int8)

    def begin_day(self, staying_in: float) -> None:
        """Draws each person's tendency to go out today, less the log odds that a holiday takes from it."""
        life, outings, strata = self._life, self._base_rates.outings, self._life.columns["stratum"]
        own = ndtri(habitual_draw(life, slice(None), "outgoing").clip(1e-6, 1 - 1e-6))
        life.columns["outgoing"][:] = (
            outings.by_kind[life.columns[DAY_TYPE], employment_of(strata), age_of(strata)]
            + outings.spread * own
            - staying_in
        )
        life.columns["duty_base"][:] = np.nan

    def choose(self, rows: Ints, is_open: Flags) -> Ints:
        """A place for each person's `wanted` activity.

        Someone who thinks again keeps their random draws, so they move only if their circumstances have changed.
        """
        life, columns = self._life, self._life.columns
        activity, place, home, need, wish = (
            columns[name][rows] for name in ("wanted", "place", "home", "need", "wish")
        )
        fresh = activity != columns["activity"][rows]
        duty = (activity == WORK) | (activity == STUDY)
        unplanned = wish == NO_WISH
        unprompted = columns[PROMPTED][rows] == NOT_PROMPTED
        open_here = ~life.shared["closed"][place]
        keenness = self._keenness(rows, fresh, duty)
        out = np.where(unplanned, keenness > 0, wish != AT_HOME)
        out &= (activity != SLEEP) & (need != UNEASE) & (need != HUNGER) & unprompted

        targets = np.where(out, np.where(activity == STUDY, columns["school"][rows], columns["job"][rows]), home)
        roaming = out & np.where(unplanned, ~duty, wish >= AT_DESTINATION)
        already_there = roaming & ~fresh & (place != home) & open_here & ~columns["lingering"][rows] & unplanned
        targets[already_there] = place[already_there]
        roaming &= ~already_there
        if roaming.any():
            targets[roaming] = self._somewhere(rows[roaming], is_open)
        leaving = out & unplanned & (targets != place) & (targets != NOWHERE)
        put_off = np.zeros(len(rows), bool)
        targets[leaving], losses = self._weigh(rows[leaving], targets[leaving], roaming[leaving], is_open)
        put_off[leaving] = keenness[leaving] <= losses
        out &= ~put_off
        targets[put_off] = home[put_off]
        closed = out & (targets != NOWHERE) & life.shared["closed"][targets]
        life.minds.experience(rows[closed], self._events.closed, life.second)
        shut = closed | (targets == NOWHERE)
        targets[shut] = home[shut]
        columns[OUT_DRAW][rows[shut]] = 1

        shares = self._base_rates.routines.shares[min(slot_at(life) + 2, SLOTS - 1), columns["routine"][rows]]
        still_on_duty = shares[:, WORK] + shares[:, STUDY] > _STILL_ON_DUTY
        on_site = (place == columns["job"][rows]) | (place == columns["school"][rows])
        on_break = on_site & ~duty & (activity != SLEEP) & still_on_duty & unplanned
        staying = (~out | shut) & (on_break | (need == HUNGER)) & (need != UNEASE)
        staying &= open_here & unprompted & (place != home)
        driving = np.where(place == home, columns["has_car"][rows], columns["mode"][rows] == CAR)
        driving &= ~staying & (targets != place) & unplanned & unprompted & open_here
        chances = self._burdens.chance_of_waiting(place[driving], targets[driving])
        staying[driving] = life.uniform_draw(rows[driving], "wait", life.second) < chances
        # Whoever was put off thinks again in half an hour, when a queue may have cleared.
        columns["lingering"][rows] = staying | put_off
        return np.where(staying, place, targets)

    def _weigh(self, rows: Ints, targets: Ints, roaming: Flags, is_open: Flags) -> tuple[Ints, Floats]:
        """Has people look elsewhere if a place is harder to reach than usual. Gives the log odds that they lose."""
        origins, sensitivity = self._life.columns["place"][rows], self._parameters.trip_sensitivity
        losses = sensitivity * self._burdens.burden(rows, origins, targets)
        again = np.flatnonzero(roaming & (losses > 0))
        again = again[habitual_draw(self._life, rows[again], "elsewhere") > np.exp(-losses[again])]
        if len(again):
            others = self._somewhere(rows[again], is_open, "elsewhere")
            theirs = sensitivity * self._burdens.burden(rows[again], origins[again], others)
            better = (others != NOWHERE) & (theirs < losses[again])
            targets[again[better]], losses[again[better]] = others[better], theirs[better]
        return targets, losses

    def _keenness(self, rows: Ints, fresh: Flags, duty: Flags) -> Floats:
        """The log odds by which each person wants to go out. `fresh` marks a new activity, and `duty` work or study."""
        life, columns = self._life, self._life.columns
        activity = columns["wanted"][rows]
        at_home = columns["place"][rows] == columns["home"][rows]
        period = np.searchsorted(PERIOD_STARTS, (life.since_dawn + DAWN) / HOUR, "right")
        base = self._base_rates.outings.out[columns[DAY_TYPE][rows], activity, period] + columns["outgoing"][rows]
        # Whether to commute is settled once a day, so nobody comes back from lunch to a different answer.
        base = np.where(duty & ~at_home, np.fmax(base, columns["duty_base"][rows]), base)
        columns["duty_base"][rows[duty & fresh]] = base[duty & fresh]
        draws = np.where(duty, habitual_draw(life, rows, "commute"), habitual_draw(life, rows, "out", slot_at(life)))
        columns["out_base"][rows[fresh]] = base[fresh]
        columns[OUT_DRAW][rows[fresh]] = draws[fresh]

        prices = self._burdens.by_band @ self._base_rates.outings.far.T
        base = (
            columns["out_base"][rows]
            - self._parameters.trip_sensitivity * prices[columns["has_car"][rows] * 1, activity]
        )
        awake = activity != SLEEP
        # What a text does is its whole effect, so the neighbours' norm must not add to it.
        base[awake] += self._logit_shift(OUT, rows[awake]) @ np.array([1, -1], np.float32)
        logits = (
            base
            + intention(life, rows, "out")
            + self._parameters.lonely_urge * ((columns["need"][rows] == LONELINESS) & (activity == LEISURE))
        )
        keenness: Floats = logits - logit(columns[OUT_DRAW][rows])
        tally_behaviour(life, rows[fresh & awake], "out", keenness[fresh & awake] > 0, expit(base[fresh & awake]))
        return keenness

    def _somewhere(self, rows: Ints, is_open: Flags, *attempt: str) -> Ints:
        """Draws a kind of place, a distance band, and then an open place, for each person who goes out."""
        life, outings, activity = self._life, self._base_rates.outings, self._life.columns["wanted"][rows]
        kind_logits = np.log(outings.kinds[activity] + 1e-12) + self._logit_shift(KIND, rows)
        band_logits = np.log(outings.far[activity] + 1e-12) + self._logit_shift(FAR, rows) @ NEAR_OR_FAR
        band_logits -= self._parameters.trip_sensitivity * self._burdens.by_band[life.columns["has_car"][rows] * 1]
        kinds = pick(from_logits(kind_logits), habitual_draw(life, rows, "kind"))
        bands = pick(from_logits(band_logits), habitual_draw(life, rows, "far", *attempt))
        wish = life.columns["wish"][rows]
        kinds = np.where(wish == NO_WISH, kinds, wish - AT_DESTINATION)
        found = np.empty(len(rows), int)
        draws = habitual_draw(life, rows, "place", *attempt)
        for kind in np.unique(kinds):
            own = kinds == kind
            origins = life.columns["place"][rows[own]]
            found[own] = self._destinations[DESTINATIONS[kind]].choose(origins, bands[own], draws[own], is_open)
        return found
