"""What a poll says of the vote, and how much it leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.features.election.settings import ElectionSettings

# Shirani-Mehr, Rothschild, Goel and Gelman (2018) studied 4,221 polls from 1998 to 2014. One poll was off by 3.5 points
# of the two-party share, and all of a race's polls together by 2.
ONE_POLL, ALL_POLLS = 3.5, 2.0
USUAL_UNDECIDED = 0.1
"""The assumed share of undecided voters that the errors of polls already allow for."""
UNDECIDED_ERROR = 20.0
"""The assumed error, in points, of the other undecided voters' two-way split. A uniform split would give 29."""
MOST_SCALING = 1.5
"""The most by which decided voters' shares are scaled up. It covers all the undecided while they are under a third."""
_MOST_AS_FRACTIONS = 1.02


@dataclass(frozen=True)
class Poll:
    """The candidates' shares in a poll, and the size of its sample."""

    shares: Floats
    """Each candidate's share of all voters. It is zero for a candidate whom the poll leaves out."""
    size: int | None

    @classmethod
    def of(cls, election: ElectionSettings, options: Sequence[str]) -> "Poll | None":
        if not election.poll:
            return None
        given = np.array([election.poll.get(option, 0.0) for option in options])
        return cls(given if given.sum() <= _MOST_AS_FRACTIONS else given / 100, election.poll_size)

    def vote(self, otherwise: Floats, leaning: Floats | None) -> Floats:
        """Each candidate's share of the vote. Any whom the poll leaves out keep their share in `otherwise`.

        Undecided voters beyond what `MOST_SCALING` covers split like `leaning`, or else evenly.
        """
        polled = self.shares > 0
        rest = leaning * polled if leaning is not None and leaning[polled].all() else polled
        room = 1 - otherwise[~polled].sum()
        spoken_for = self.shares * min(MOST_SCALING, room / self.shares.sum())
        return np.where(polled, spoken_for + (room - spoken_for.sum()) * rest / rest.sum(), otherwise)

    def undecided(self, previous: Floats | None) -> float:
        """The undecided voters' share, among the voters who are left to the polled candidates."""
        room = 1 if previous is None else 1 - previous[self.shares == 0].sum()
        return float(1 - self.shares.sum() / max(room, self.shares.sum()))

    def error(self, usual: float, previous: Floats | None) -> float:
        """The poll's error in points of a two-way share. One of ordinary size with few undecided is off by `usual`."""
        undecided = self.undecided(previous)
        if self.size:
            # Half a share's range is 50 points. Sampling comes on top of what all of a race's polls get wrong.
            sampling = 50 / np.sqrt(self.size * (1 - undecided))
            usual = max(usual, np.hypot(min(usual, ALL_POLLS), sampling))
        return with_undecided(usual, undecided)


def with_undecided(error: float, undecided: float) -> float:
    """A survey's error in points, given the share of its voters who name no candidate."""
    unusual = max(undecided - USUAL_UNDECIDED, 0) / (1 - USUAL_UNDECIDED)
    return float(np.hypot(error, unusual * UNDECIDED_ERROR))
