"""Swings that come from outside the model. They are keyed by replicate and month, so every arm has the same."""

from manyfolk.core.randomness import generator
from manyfolk.worlds.economy.state import State

_PERSISTENCE = 0.95
_CONFIDENCE, _PRODUCTIVITY, _APPEAL = 0.004, 0.002, 0.01
"""Standard deviations of a month's news, in logs."""


def shake(state: State, size: float) -> None:
    life = state.life
    news = size * generator(life.seed, life.course.replicate, "shocks", state.month).normal(size=2 + len(state.appeal))
    state.confidence = _PERSISTENCE * state.confidence + _CONFIDENCE * news[0]
    state.productivity = _PERSISTENCE * state.productivity + _PRODUCTIVITY * news[1]
    state.appeal = _PERSISTENCE * state.appeal + _APPEAL * news[2:]
