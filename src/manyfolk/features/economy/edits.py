"""Changes people's jobs and incomes when the timeline sets `employment` or `income`. No money moves until pay day."""

from collections.abc import Collection

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.economy import firms, government, households, labour
from manyfolk.features.economy.livelihoods import (
    JOBS,
    PENSION,
    WAGES,
    employments_of,
    incomes_of,
    shift_minutes,
    usual_hours,
)
from manyfolk.features.economy.state import NO_FIRM, State


def follow_edit(state: State, rows: Ints, before: pl.DataFrame, attributes: Collection[str]) -> None:
    """Brings jobs and incomes in line with edited profiles. If a step sets both, the income is the new job's."""
    if "employment" not in attributes and "income" not in attributes:
        return
    life = state.life
    net_before = _net_income(state)
    incomes = incomes_of(life.people, life.seed)
    if "employment" in attributes:
        _change_employment(state, rows, employments_of(life.people), incomes)
    if "income" in attributes:
        changed = rows[incomes[rows] != incomes_of(before, life.seed)[rows]]
        _change_income(state, changed, incomes[changed])
    state.income = state.income + _net_income(state) - net_before
    households.review_standing(state)


def _change_employment(state: State, rows: Ints, employment: np.ndarray, incomes: Floats) -> None:
    in_work, idle = np.isin(employment[rows], JOBS), employment[rows] == "Unemployed"
    _give_jobs(state, rows[in_work], employment, incomes)
    state.life.minds.experience(rows[idle & state.employed[rows]], state.events.lost_job, state.life.second)
    labour.move(state, rows[~in_work], NO_FIRM)
    state.kept_idle[rows] = idle
    outside = rows[~in_work & ~idle]
    state.pension[outside] += np.minimum(state.pay[outside], PENSION)
    state.pay[outside], state.unemployed[outside] = 0, False


def _give_jobs(state: State, rows: Ints, employment: np.ndarray, incomes: Floats) -> None:
    """Employs people. Any who already had pay keep their hourly rate, and others earn their income, with no pension."""
    life = state.life
    hours, pay = usual_hours(employment[rows]), state.pay[rows]
    state.pay[rows] = np.where(pay > 0, pay * hours / state.hours[rows], WAGES * incomes[rows])
    state.hours[rows] = hours
    state.shift_minutes[rows] = shift_minutes(employment[rows])
    state.pension[rows] = 0
    hired = rows[~state.employed[rows]]
    orders = np.cumsum(firms.market_shares(state))
    labour.move(
        state, hired, np.searchsorted(orders, life.uniform_draw(hired, "employer set") * orders[-1], side="right")
    )
    life.minds.experience(hired, state.events.found_job, life.second)


def _change_income(state: State, rows: Ints, incomes: Floats) -> None:
    """Sets people's incomes. Dividends are limited by what firms have, so a rise comes as wages or as a pension."""
    earning = state.pay[rows] > 0
    usual_dividends = np.where(earning, (1 - WAGES) * incomes, (incomes - PENSION).clip(0))
    state.shares[rows] = np.minimum(state.shares[rows], usual_dividends)
    rest = incomes - state.shares[rows]
    state.pay[rows], state.pension[rows] = rest * earning, rest * ~earning


def _net_income(state: State) -> Floats:
    """A month's wages, dividends and transfers, after tax."""
    gross = state.pay * state.employed + state.pension + state.shares + government.benefits(state)
    return gross * (1 - government.tax_share(state, gross))
