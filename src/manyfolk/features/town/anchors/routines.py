"""Kinds of day, each a chain of half hours in which one activity leads to the next."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.anchors.strata import by_stratum
from manyfolk.stats.logits import from_logits

ACTIVITIES = ("sleep", "work", "study", "meal", "errands", "leisure", "exercise", "chores", "community")
SLEEP, WORK, STUDY, MEAL, ERRANDS, LEISURE, EXERCISE, CHORES, COMMUNITY = range(len(ACTIVITIES))
SLOTS, SLOT_MINUTES = 48, 30
DAY_TYPES = ("weekday", "weekend")
"""A holiday counts as a weekend day."""
_BORROWED = 0.01


@dataclass(frozen=True)
class Routines:
    """Up to a constant, log P(next) = pull[routine, slot, next] + affinity[current, next] - satiety[next] x excess.

    The excess is how many more half hours of it a person has had today than their routine has by then.
    """

    pull: Floats
    affinity: Floats
    """The first slot of a day has no current activity, and follows `pull` alone."""
    satiety: Floats
    cells: Floats
    """[day type, *strata.SHAPE, routine]: the weight of the diaries that were most like each routine."""

    @classmethod
    def from_summary(cls, summary: dict[str, Any]) -> "Routines":
        return cls(*(np.array(summary[name], np.float32) for name in ("pull", "affinity", "satiety", "cells")))

    def summary(self) -> dict[str, Any]:
        cells = self.cells / self.cells.sum() * 1e5
        parts = {
            "pull": (self.pull, 1),
            "affinity": (self.affinity, 2),
            "satiety": (self.satiety, 3),
            "cells": (cells, 0),
        }
        return {name: values.astype(float).round(places).tolist() for name, (values, places) in parts.items()}

    def next_logits(self, slot: int, routine: Ints, current: Ints, had: Floats) -> Floats:
        """[person, activity]. `had` is [person, activity], in half hours so far today."""
        return self._centred[slot][routine * len(ACTIVITIES) + current] - self.satiety * had

    @cached_property
    def chances(self) -> Floats:
        """[day type, stratum, routine]."""
        weights = np.array([by_stratum(cells, _BORROWED) for cells in self.cells])
        return weights / weights.sum(axis=2, keepdims=True)

    @cached_property
    def _centred(self) -> Floats:
        usual = np.cumsum(self.shares, axis=0) - self.shares
        centred = self._logits + (self.satiety * usual)[:, :, None]
        return centred.reshape(SLOTS, -1, len(ACTIVITIES)).astype(np.float32)

    @cached_property
    def _logits(self) -> Floats:
        """[slot, routine, current, next]."""
        affinity = np.where(np.arange(SLOTS)[:, None, None, None] > 0, self.affinity, 0)
        return (self.pull.swapaxes(0, 1)[:, :, None, :] + affinity).astype(np.float32)

    @cached_property
    def shares(self) -> Floats:
        """[slot, routine, activity], if nothing disturbs the day."""
        moves = from_logits(self._logits)
        shares = [moves[0, :, 0]]
        for move in moves[1:]:
            shares.append(np.einsum("rc,rcn->rn", shares[-1], move))
        return np.array(shares)
