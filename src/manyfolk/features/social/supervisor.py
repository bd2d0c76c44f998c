"""Flags what is sent online, and drops it, suspends its sender or cuts its tie."""

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Ints
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social.catalogue import Catalogue
from manyfolk.features.social.settings import NAME, Supervisor
from manyfolk.features.social.ties import Ties


def cut_ties(life: Life) -> Flags:
    """Whether each tie is cut online. If none is, the array is empty, so that loops can skip looking it up."""
    cut = life.shared["cut"]
    return cut if cut.any() else cut[:0]


class Supervision:
    """Applies the supervisor's current rules, and fills the table `moderation`."""

    def __init__(self, life: Life, ties: Ties, catalogue: Catalogue) -> None:
        self._life, self._ties, self._catalogue = life, ties, catalogue
        life.columns |= {"strikes": np.zeros(life.size, np.int32), "suspended": np.zeros(life.size, bool)}
        life.shared |= {"tie_strikes": np.zeros(len(ties.kind), np.int16), "cut": np.zeros(len(ties.kind), bool)}

    @property
    def _rules(self) -> Supervisor | None:
        return self._life.policies[NAME].supervisor

    def flagged(self, words: Ints | slice) -> Flags:
        if self._rules is None:
            return np.zeros(len(self._catalogue), bool)[words]
        return self._catalogue.flagged(self._rules.flags)[words]

    def lets_through(self, senders: Ints, words: Ints) -> Flags:
        """Whether each message is delivered. One that brings a suspension still is, unless flagged ones are dropped."""
        life, rules = self._life, self._rules
        passing = ~life.columns["suspended"][senders]
        if rules is None:
            return passing
        flagged = passing & self.flagged(words)
        if not flagged.any():
            return passing
        offenders = senders[flagged]
        np.add.at(life.columns["strikes"], offenders, 1)
        self._note(
            "dropped" if rules.drop else "flagged",
            offenders,
            rules.drop or not (rules.suspend_after or rules.cut_after),
        )
        if rules.suspend_after:
            out = np.unique(offenders[life.columns["strikes"][offenders] >= rules.suspend_after])
            life.columns["suspended"][out] = True
            self._note("suspended", out, True)
        return passing & ~(flagged & rules.drop)

    def watch_ties(self, senders: Ints, links: Ints, words: Ints) -> None:
        """Counts flagged messages along each tie, and cuts the ties that reach the limit."""
        life, rules = self._life, self._rules
        if rules is None or not rules.cut_after:
            return
        flagged = self.flagged(words)
        if not flagged.any():
            return
        ties, first, strikes = np.unique(self._ties.tie[links[flagged]], return_index=True, return_counts=True)
        life.shared["tie_strikes"][ties] += strikes.astype(np.int16)
        over = life.shared["tie_strikes"][ties] >= rules.cut_after
        life.shared["cut"][ties[over]] = True
        culprits = senders[flagged][first[over]]
        other_ends = self._ties.ends[ties[over]].sum(axis=1) - culprits
        self._note("cut", culprits, True, other_ends)

    def _note(self, action: str, people: Ints, exposes: bool, others: Ints | None = None) -> None:
        """Records an action. With `exposes`, it counts as exposing those people to the policy."""
        life = self._life
        if len(people):
            rows = {
                "person": people,
                "time": life.now,
                "action": action,
                "other": pl.Series(others, dtype=pl.Int64) if others is not None else None,
            }
            life.add_rows("moderation", pl.DataFrame(rows))
        if exposes:
            life.mark_exposed(NAME, ["supervisor"], people if others is None else np.append(people, others))
