"""Where each household's money comes from at the start. It is the same in every arm and replicate."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.core.errors import InputError
from manyfolk.core.randomness import uniform
from manyfolk.features.economy.labour import USUAL_UNEMPLOYMENT
from manyfolk.features.economy.period import ANYONES_MINUTES, FULL_TIME_MINUTES, PART_TIME_MINUTES
from manyfolk.features.economy.state import NO_FIRM
from manyfolk.features.economy.us import us_economy
from manyfolk.people.align import find_attribute, standard_codes
from manyfolk.people.vocabulary import LEVELS

_BANDS = (8_000, 30_000, 60_000, 100_000, 150_000, 600_000)
"""The edges of the income bands, in dollars a year. The two ends are assumed."""
PENSION = 22_000 * 100 / 12
"""The income of someone outside the labour force that is all pension. Some of the rest is dividends."""
WAGES = 0.95
"""The share of a worker's income that is wages. The rest is dividends."""
_LABOUR_SHARE = 0.75
"""Wages over wages and dividends: US households' pay, with two thirds of proprietors' income, over all that they had
from work and from assets in 2019 (Bureau of Economic Analysis, table 2.1)."""
_LEAST_DOLLARS = 12
"""The least yearly income. Having pay marks someone as in the labour force, so it must never be zero."""
_LEAST_HIGH_INCOME = 1_000
"""The least plausible 90th percentile of incomes, in dollars a year. Below it, they are in some other unit."""
JOBS = ("Full-time", "Part-time")
_FULL_TIME_HOURS, _PART_TIME_HOURS = 173.0, 87.0
_IN_WORK = {"18-29": 0.7, "30-39": 0.8, "40-49": 0.8, "50-59": 0.7, "60-69": 0.4, "70+": 0.1, "unknown": 0.6}
"""The chance of being in work by age, for people whose employment is unknown."""
FEWEST_WORKERS, _WORKERS_TO_A_FIRM, _MOST_FIRMS = 20, 100, 100


@dataclass(frozen=True)
class Livelihoods:
    """Every household's job, pay, pension and dividends at the start. Money is in cents a month."""

    firms: int
    employer: Ints
    unemployed: Flags
    pay: Floats
    hours: Floats
    shift_minutes: Floats
    pension: Floats
    dividends: Floats
    relative_income: Floats
    """Each household's income divided by the mean."""
    buffer_draws: Floats

    def buffer_months(self, typical: float) -> Floats:
        """The savings that each household aims at, in months of its income."""
        months = typical * np.sqrt(self.relative_income) * 2 * self.buffer_draws
        return months.clip(typical / 12, 3 * typical)


def livelihoods_of(people: pl.DataFrame, firms: int | None, seed: int) -> Livelihoods:
    """Derives jobs and incomes from people's attributes, at the usual rate of unemployment."""
    ids = people["person"].to_numpy()
    employment, income = employments_of(people), incomes_of(people, seed)
    high = np.quantile(income, 0.9) * 12 / 100
    if high < _LEAST_HIGH_INCOME:
        raise InputError(
            f"An economy reads the people's income as dollars a year, and nine in ten of these have {high:,.0f} or "
            "less. Write it in whole dollars a year, and not in thousands or as codes.",
            ("people",),
        )
    chance = np.array(list(_IN_WORK.values()))[standard_codes(people, "age_group")]
    working = np.isin(employment, JOBS)
    working |= (employment == "unknown") & (uniform(ids, seed, "in work") < chance)
    if working.sum() < FEWEST_WORKERS:
        raise InputError(
            f"An economy needs at least {FEWEST_WORKERS} people in work, and these have {working.sum()}. Add people.",
            ("people",),
        )
    unemployed = _seekers(working, employment == "Unemployed", uniform(ids, seed, "seeking"))
    working &= ~unemployed

    pay = WAGES * income * (working | unemployed)
    # Seekers will change places with workers, so output stays level only if they would earn as much.
    pay[unemployed] *= pay[working].mean() / pay[unemployed].mean()
    # Those outside the labour force get dividends until wages are down to their share, and the rest as a pension.
    dividends, wanted = (1 - WAGES) * income * (pay > 0), (income - PENSION).clip(0) * (pay == 0)
    room = pay[working].sum() * (1 / _LABOUR_SHARE - 1) - dividends.sum()
    dividends += wanted * min(1, room / max(wanted.sum(), 1))
    pension = (income - dividends) * (pay == 0)

    firms = firms or int(np.clip(working.sum() // _WORKERS_TO_A_FIRM, 2, _MOST_FIRMS))
    return Livelihoods(
        firms,
        _employers(working, firms, uniform(ids, seed, "employer")),
        unemployed,
        pay,
        usual_hours(employment),
        shift_minutes(employment),
        pension,
        dividends,
        income / income.mean(),
        uniform(ids, seed, "buffer"),
    )


def employments_of(people: pl.DataFrame) -> np.ndarray:
    """Each person's level of `employment` in us-adults, or "unknown"."""
    return np.array([*LEVELS["employment"], "unknown"])[standard_codes(people, "employment")]


def usual_hours(employment: np.ndarray) -> Floats:
    return np.where(employment == "Part-time", _PART_TIME_HOURS, _FULL_TIME_HOURS)


def shift_minutes(employment: np.ndarray) -> Floats:
    minutes = {"Full-time": FULL_TIME_MINUTES, "Part-time": PART_TIME_MINUTES, "unknown": ANYONES_MINUTES}
    return np.select([employment == kind for kind in minutes], list(minutes.values()))


def incomes_of(people: pl.DataFrame, seed: int) -> Floats:
    """Each person's income, in cents a month: their own amount, or else a draw from their band."""
    bands = standard_codes(people, "income")
    drawn = _incomes(bands, uniform(people["person"].to_numpy(), seed, "income"))
    given = find_attribute(people, "income")
    if given is None or not given.dtype.is_numeric():
        return drawn
    dollars = given.cast(pl.Float64).to_numpy().clip(_LEAST_DOLLARS)
    return np.where(bands < len(LEVELS["income"]), dollars * 100 / 12, drawn)


def _incomes(bands: Ints, draws: Floats) -> Floats:
    """Draws monthly incomes in cents from the US distribution, within each person's band if that is known."""
    mean, sd = (us_economy()["incomes"][key] for key in ("log_mean", "log_sd"))
    edges = ndtr((np.log(_BANDS) - mean) / sd)
    low, high = np.append(edges[:-1], edges[0])[bands], np.append(edges[1:], edges[-1])[bands]
    return np.exp(mean + sd * ndtri(low + draws * (high - low))) * 100 / 12


def _seekers(working: Flags, jobless: Flags, draws: Floats) -> Flags:
    """Picks enough job seekers for the usual rate: first people who call themselves unemployed, and then workers."""
    wanted = round(working.sum() * USUAL_UNEMPLOYMENT / (1 - USUAL_UNEMPLOYMENT))
    count = min(wanted, round(USUAL_UNEMPLOYMENT * (working | jobless).sum()))
    seekers = np.zeros(len(working), bool)
    seekers[np.argsort(draws + ~jobless + ~(jobless | working))[:count]] = True
    return seekers


def _employers(working: Flags, firms: int, draws: Floats) -> Ints:
    workers = np.flatnonzero(working)
    if len(workers) < 5 * firms:
        raise InputError(
            f"{len(workers):,} workers can staff {len(workers) // 5:,} firms at most. Ask for fewer, or add people.",
            ("worlds", "economy", "firms"),
        )
    employer = np.full(len(working), NO_FIRM, np.int32)
    employer[workers[np.argsort(draws[workers])]] = np.arange(len(workers)) % firms
    return employer
