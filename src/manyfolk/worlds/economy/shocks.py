"""Swings that come from outside the model. They are keyed by replicate and month, so every arm has the same."""

from manyfolk.core.randomness import generator
from manyfolk.worlds.economy.state import State

_PERSISTENCE, _MONTHS_TO_SINK_IN = 0.95, 6
_OUTLOOK, _PRODUCTIVITY, _APPEAL = 0.01, 0.002, 0.01
"""Standard deviations of a month's news, in logs."""


def shake(state: State, size: float) -> None:
    life = state.life
    news = size * generator(life.seed, life.course.replicate, "shocks", state.month).normal(size=2 + len(state.appeal))
    state.outlook = _PERSISTENCE * state.outlook + _OUTLOOK * news[0]
    state.confidence += (state.outlook - state.confidence) / _MONTHS_TO_SINK_IN
    state.productivity = _PERSISTENCE * state.productivity + _PRODUCTIVITY * news[1]
    state.appeal = _PERSISTENCE * state.appeal + _APPEAL * news[2:]
