"""Moves the members of groups by what they heard, or by what groups like theirs heard."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from manyfolk.core.arrays import Floats, Ints
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.persuasion import Persuasion
from manyfolk.stats.uncertain import Z95

_SCALE = "view"


@dataclass(frozen=True)
class Hearing:
    """Who sat with whom in one discussion, and who spoke each turn of the groups that talked, which come first."""

    members: Ints
    """[group, seat]: people's rows, and -1 for an empty seat."""
    groups: Ints
    """The group of each turn, in the order in which they were spoken."""
    speakers: Ints
    """The row of each turn's speaker."""

    @property
    def talking(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def estimated(self) -> Ints:
        """The rows of the people whose groups did not really talk."""
        return _seated(self.members[self.talking :])

    def persuade(self, persuasion: Persuasion, scale: str, effects: Floats, sides: Ints) -> None:
        """Moves everyone, given each turn's effect. `sides` has each person's recorded answer, or -1."""
        for group, speaker, effect in zip(self.groups, self.speakers, effects, strict=True):
            rows = _seated(self.members[group])
            persuasion.move(scale, rows[rows != speaker], float(effect))
        self._estimate(persuasion, scale, self.members[self.talking :], effects, sides)

    def moves(self, effects: Floats, sides: Ints, parameters: MindParameters) -> Floats:
        """How far this discussion alone would move each person."""
        persuasion = unmoved(len(sides), parameters)
        self.persuade(persuasion, _SCALE, effects, sides)
        return moved(persuasion, _SCALE, len(sides))

    def error(self, effects: Floats, sides: Ints, parameters: MindParameters) -> float:
        """The standard error of the estimated groups' mean move, from how far the estimate misses those that talked."""
        most = parameters.persuasion_ceiling / Z95
        if self.talking < 2:
            return most
        members, persuasion = self.members[: self.talking], unmoved(len(sides), parameters)
        self._estimate(persuasion, _SCALE, members, effects, sides)
        real = Hearing(members, self.groups, self.speakers).moves(effects, sides, parameters)
        missed = real - moved(persuasion, _SCALE, len(sides))
        by_group = np.array([missed[_seated(own)].mean() for own in members])
        # The estimate was fitted to these few groups, so Student's t widens its error.
        freedom = self.talking - 1
        return min(float(np.sqrt(by_group @ by_group / freedom / self.talking) * stdtrit(freedom, 0.975) / Z95), most)

    def _estimate(self, persuasion: Persuasion, scale: str, members: Ints, effects: Floats, sides: Ints) -> None:
        """Has each member say, in every round, what real speakers who gave the same answer said on average."""
        kinds, count = sides[self.speakers] + 1, int(sides.max()) + 2
        turns = np.bincount(kinds, minlength=count)
        usual = np.where(turns, np.bincount(kinds, effects, count) / turns.clip(1), effects.mean())
        amounts = np.where(members >= 0, usual[sides[members] + 1], 0)
        for _ in range(len(effects) // len(_seated(self.members[: self.talking]))):
            for seat in range(members.shape[1]):
                groups, seats = np.nonzero((members >= 0) & (np.arange(members.shape[1]) != seat))
                persuasion.move(scale, members[groups, seats], amounts[groups, seat])


def unmoved(size: int, parameters: MindParameters) -> Persuasion:
    """The persuasion of so many people, outside any world."""
    return Persuasion({"stirred": np.zeros(size, bool)}, (), parameters)


def moved(persuasion: Persuasion, scale: str, size: int) -> Floats:
    found = persuasion.moved(scale, np.arange(size))
    return np.zeros(size, np.float32) if found is None else found


def _seated(members: Ints) -> Ints:
    return members[members >= 0]
