"""Routines: kinds of day, each a Markov chain in which one half hour's activity leads to the next."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.base_rates.strata import by_stratum
from manyfolk.stats.logits import from_logits

ACTIVITIES = ("sleep", "work", "study", "meal", "errands", "leisure", "exercise", "chores", "community")
SLEEP, WORK, STUDY, MEAL, ERRANDS, LEISURE, EXERCISE, CHORES, COMMUNITY = range(len(ACTIVITIES))
SLOTS, SLOT_MINUTES = 48, 30
DAY_TYPES = ("weekday", "weekend")
"""The types of day. A holiday counts as a weekend day."""
_BORROWED = 0.01


@dataclass(frozen=True)
class Routines:
    """The fitted chains of activities, and each stratum's chances of following each.

    Up to a constant, log P(next) = pull[routine, slot, next] + affinity[current, next] - satiety[next] x excess. The
    excess is how many more half hours of an activity a person has had today than their routine has by then.
    """

    pull: Floats
    affinity: Floats
    """[current, next]: how readily one activity follows another. A day's first slot follows `pull` alone."""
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
        """[person, activity]: the log odds of the next activity, given the half hours of each `had` so far today."""
        return self._centred[slot][routine * len(ACTIVITIES) + current] - self.satiety * had

    @cached_property
    def chances(self) -> Floats:
        """[day type, stratum, routine]: the probability of following each routine."""
        weights = np.array([by_stratum(cells, _BORROWED) for cells in self.cells])
        return weights / weights.sum(axis=2, keepdims=True)

    @cached_property
    def _centred(self) -> Floats:
        """[slot, routine x current, next]: `_logits`, plus the satiety that the routine's usual day has by then."""
        usual = np.cumsum(self.shares, axis=0) - self.shares
        centred = self._logits + (self.satiety * usual)[:, :, None]
        return centred.reshape(SLOTS, -1, len(ACTIVITIES)).astype(np.float32)

    @cached_property
    def _logits(self) -> Floats:
        """[slot, routine, current, next]: the log odds of the next activity, without satiety."""
        affinity = np.where(np.arange(SLOTS)[:, None, None, None] > 0, self.affinity, 0)
        return (self.pull.swapaxes(0, 1)[:, :, None, :] + affinity).astype(np.float32)

    @cached_property
    def shares(self) -> Floats:
        """[slot, routine, activity]: the share of a routine's people doing each activity, on an undisturbed day."""
        moves = from_logits(self._logits)
        shares = [moves[0, :, 0]]
        for move in moves[1:]:
            shares.append(np.einsum("rc,rcn->rn", shares[-1], move))
        return np.array(shares)
