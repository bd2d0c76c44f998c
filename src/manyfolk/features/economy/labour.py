"""The market for work: jobs end, firms lay people off, and those out of work meet vacancies."""

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.randomness import generator
from manyfolk.features.economy.state import NO_FIRM, State

USUAL_UNEMPLOYMENT = 0.05


def staff(state: State) -> Floats:
    """Each firm's labour, counted in the real pay that it had at the start."""
    working = state.employed
    return np.bincount(state.employer[working], (state.pay * state.effort)[working], len(state.size)).astype(float)


def hire_and_fire(state: State, wanted: Floats) -> float:
    """Adds or sheds the labour that each firm wants to, and gives how much harder than usual it is to hire."""
    life, labour, turnover = state.life, staff(state), state.parameters.turnover
    # The share of vacancies filled in a month, when as many find work as lose it.
    usually_filled = 1 - turnover * (1 - USUAL_UNEMPLOYMENT) / USUAL_UNEMPLOYMENT
    workers, seekers = np.flatnonzero(state.employed), np.flatnonzero(state.seeking)
    needed = wanted + turnover * labour
    leaving = turnover + (-needed).clip(0) / labour.clip(1)
    leavers = _drawn(state, workers, leaving[state.employer[workers]], "job ends")

    vacancies = np.cumsum(needed.clip(0)) / state.pay[state.pay > 0].mean() / usually_filled
    # Matches are seekers * vacancies / (seekers + vacancies), which is fewer than either.
    finding = vacancies[-1] / max(vacancies[-1] + len(seekers), 1e-9)
    hired = _drawn(state, seekers, np.full(len(seekers), finding), "job found")
    employers = np.searchsorted(
        vacancies, life.uniform_draw(hired, "employer", state.month) * vacancies[-1], side="right"
    )

    move(state, leavers, NO_FIRM)
    move(state, hired, employers)
    life.minds.experience(leavers, state.events.lost_job, life.second)
    life.minds.experience(hired, state.events.found_job, life.second)
    return float(usually_filled - (1 - finding))


def _drawn(state: State, rows: Ints, chances: Floats, purpose: str) -> Ints:
    """Draws people by their chances, fixing the count at its expected value.

    A random count would give a small sample slumps that its population would not have.
    """
    life = state.life
    count = int(chances.clip(0, 1).sum() + generator(life.seed, life.replicate, purpose, state.month).random())
    return rows[np.argsort(life.uniform_draw(rows, purpose, state.month) / chances.clip(1e-9))[:count]]


def move(state: State, rows: Ints, firms: Ints | int) -> None:
    """Gives these people jobs at these firms or, with `NO_FIRM`, has them seek work."""
    state.employer[rows] = firms
    state.employed[rows], state.unemployed[rows] = firms != NO_FIRM, firms == NO_FIRM
