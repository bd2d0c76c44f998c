"""Fits data/us_daily_life.json: routines from the ATUS, outings from the NHTS, and what their held-out halves did.

Usage: python tools/fit_daily_life.py DAILY_LIFE_FOLDER

Diaries do not say where things happened. So the odds of going out are fitted by living a generated town with no model,
again and again, until its trips match those of the fitting half.
"""

import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import daily_surveys as surveys
import numpy as np
import polars as pl
from surveys import save_summaries

from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import DAWN, DAY, TICK
from manyfolk.engine.simulation.life import Life, ReplicateKey
from manyfolk.features.town.base_rates.base_rates import BaseRates
from manyfolk.features.town.base_rates.checks import TIME_USE, Checks, moment_sums
from manyfolk.features.town.base_rates.outings import BAND_STARTS, DESTINATIONS, PERIOD_STARTS, Outings
from manyfolk.features.town.base_rates.routine_fit import fit_routines
from manyfolk.features.town.base_rates.routines import ACTIVITIES, WORK, Routines
from manyfolk.features.town.base_rates.strata import SHAPE, STRATA, age_of, employment_of, strata_of
from manyfolk.features.town.settings import TownSettings
from manyfolk.features.town.site import Site
from manyfolk.features.town.town import Town
from manyfolk.features.town.travel.trips import MODES
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

CREDIT = (
    "American Time Use Survey, 2003-2018 (US Bureau of Labor Statistics; sequences by Joe Marlo, R packaging by "
    "P. Gramieri and X. Wang). National Household Travel Survey 2022 (US Federal Highway Administration; R packaging "
    "by G. Macfarlane)."
)
# By the first words of the activity at the destination. Where a trip has two kinds of place, the even split is assumed.
PURPOSES = {
    "Work at": ("work", "service"),
    "Work activity": ("work", "service"),
    "Other work": ("work", "service"),
    "Attend school": ("study", "school"),
    "Buy meals": ("meal", "food"),
    "Shop": ("errands", "shop"),
    "Other family": ("errands", "service shop"),
    "Health": ("errands", "service"),
    "Visit": ("leisure", "home"),
    "Recreational": ("leisure", "leisure park"),
    "Rest": ("leisure", "leisure park"),
    "Exercise": ("exercise", "leisure park"),
    "Drop off": ("chores", "school home"),
    "Attend childcare": ("chores", "school"),
    "Religious": ("community", "worship"),
    "Volunteer": ("community", "worship service"),
}
SURVEY_MODES = dict(
    zip(("walk", "bike", "private_vehicle", "transit", "taxi_ridehail"), range(len(MODES)), strict=True)
)
LONGEST_KM = 100
WORKING_MINUTES, COMMUTING = 180, 0.8
"""The travel survey misses many trips to work, so a weekday's are set by the share of workers who stay at home: between
the 13% who usually do (American Community Survey 2024) and 27% of workdays (WFH Research 2025)."""
PEOPLE, ROUNDS = 12_000, 8
STARTS = (date(2023, 9, 13), date(2023, 9, 16))


def sums(table, sizes, weight="weight"):
    """The weight in each cell of the columns that `sizes` names."""
    table, cells = table.drop_nulls(list(sizes)), np.zeros(tuple(sizes.values()))
    np.add.at(cells, tuple(table[name].to_numpy() for name in sizes), table[weight].to_numpy())
    return cells


def shares(cells):
    return (cells + 1e-9) / (cells + 1e-9).sum(axis=-1, keepdims=True)


def coded(trips):
    purposes = {
        text: found
        for text in trips["to_activity"].unique()
        for start, found in PURPOSES.items()
        if text.startswith(start)
    }
    return trips.with_columns(
        activity=pl.col("to_activity").replace_strict(
            {t: ACTIVITIES.index(a) for t, (a, _) in purposes.items()}, default=None
        ),
        kind=pl.col("to_activity").replace_strict(
            {t: [*map(DESTINATIONS.index, k.split())] for t, (_, k) in purposes.items()}, default=None
        ),
        period=np.searchsorted(PERIOD_STARTS, trips["hour"], "right"),
        band=pl.when(pl.col("km").is_not_null()).then(pl.Series(np.searchsorted(BAND_STARTS, trips["km"] * 1000))),
        way=pl.col("mode_group").replace_strict(SURVEY_MODES, default=None),
        has_car=(pl.col("household_vehicles") > 0).cast(int),
    )


def first_outings(folder, people, trips):
    everyone = pl.read_csv(folder / "nhts_2022_persons.csv.gz").filter(
        pl.col("household_id").is_in(people["household_id"].implode())
    )
    homes = (
        everyone.filter(pl.col("age") >= 18)
        .group_by("household_id")
        .agg(
            (pl.len().clip(1, 4) - 1).alias("size"),
            pl.col("weight").mean(),
            (pl.col("household_vehicles").first() > 0).cast(int).alias("car"),
        )
    )
    cars, activities, bands = (
        sums(homes, {"size": 4, "car": 2}),
        {"activity": len(ACTIVITIES)},
        {"band": len(BAND_STARTS) + 1},
    )
    from_home = trips.filter(
        pl.col("from_activity").str.contains("home") & ~pl.col("from_activity").str.contains("non-home")
    )
    kinds = trips.with_columns(pl.col("weight") / pl.col("kind").list.len()).explode("kind")
    modes = sums(from_home, {"has_car": 2, **bands, "way": len(MODES)})
    return Outings(
        out=np.full((2, len(ACTIVITIES), len(PERIOD_STARTS) + 1), -2.0),
        by_kind=np.zeros((2, SHAPE[0] + 1, SHAPE[1] + 1)),
        spread=np.array(0.6),
        kinds=shares(sums(kinds, {**activities, "kind": len(DESTINATIONS)})),
        far=shares(sums(trips, activities | bands)),
        # A fifth of a respondent for each mode, so that none is ruled out by chance.
        modes=shares(modes + people["weight"].mean() / 5),
        purposes=shares(sums(from_home, activities)),
        households=shares(cars.sum(axis=1)),
        cars=shares(cars)[:, 1],
    )


def lived_trips(site, people, start, replicate):
    recorded, town = [], Town(site, np.zeros(0, int))
    life = Life(
        people,
        ReplicateKey("", replicate, "baseline"),
        0,
        Calendar(start, DAWN + DAY),
        {},
        None,
        lambda name, rows: name == "trips" and recorded.append(rows),
    )
    life.minds.start(life.size)
    town.start(life)
    while life.second < DAWN + DAY:
        town.act(life)
        town.settle(life)
        life.second += TICK
    town.finish(life)
    trips = pl.concat(recorded).filter(pl.col("failure").is_null())
    hour = (trips["depart"].dt.hour() + 20) % 24 + 4
    activity = pl.col("purpose").replace_strict({name: code for code, name in enumerate(ACTIVITIES)}, default=None)
    trips = trips.with_columns(activity=activity, period=np.searchsorted(PERIOD_STARTS, hour, "right"))
    workers = np.flatnonzero(life.columns["minutes"][:, WORK] >= WORKING_MINUTES)
    return trips, np.isin(workers, trips.filter(activity=WORK)["person"]).mean()


def fitted_outings(base_rates, people, trips):
    table = build_population(PeopleSettings(size=PEOPLE), seed=0).table
    strata, outings = strata_of(table), base_rates.outings
    kinds = {"employment": SHAPE[0] + 1, "age": SHAPE[1] + 1}
    people = people.with_columns(
        employment=employment_of(people["stratum"].to_numpy()), age=age_of(people["stratum"].to_numpy())
    )
    simulated = pl.DataFrame({"employment": employment_of(strata), "age": age_of(strata), "one": 1.0})
    sites = [Site(TownSettings(), table, start, 1, 0, base_rates) for start in STARTS]
    cells = {"activity": len(ACTIVITIES), "period": len(PERIOD_STARTS) + 1}
    for number in range(ROUNDS):
        out, by_kind, ratios = outings.out.copy(), outings.by_kind.copy(), []
        for day_type, site in enumerate(sites):
            site.base_rates = replace(base_rates, outings=outings)
            lived, commuting = lived_trips(site, table, STARTS[day_type], number)
            real = people.filter(day_type=day_type)
            # The simulated people are weighted like the respondents.
            weights = (sums(real, kinds) / sums(simulated, kinds, "one").clip(1))[
                simulated["employment"], simulated["age"]
            ]
            counts = np.bincount(lived["person"], minlength=PEOPLE)
            made = sums(lived.with_columns(weight=weights[lived["person"]]), cells) / weights.sum()
            wanted = sums(trips.filter(day_type=day_type), cells) / real["weight"].sum()
            mean, real_mean = np.average(counts, weights=weights), np.average(real["n_trips"], weights=real["weight"])
            total = made.sum() * real_mean / mean
            wanted *= total / wanted.sum()
            if not day_type:
                odds = COMMUTING / (1 - COMMUTING) * (1 - commuting) / commuting
                wanted[WORK] *= made[WORK].sum() / wanted[WORK].sum()
                others = np.arange(len(ACTIVITIES)) != WORK
                wanted[others] *= (total - made[WORK].sum() * COMMUTING / commuting) / wanted[others].sum()
                wanted[WORK] *= odds**0.7
            # Where nothing is open, no odds could make a trip.
            out[day_type] = (out[day_type] + 1.3 * np.log((wanted + 5e-4) / (made + 5e-4)) * (made > 0)).clip(-7, 4)
            rates = [
                (sums(frame.with_columns(trips=pl.col("weight") * pl.col("n_trips")), kinds, "trips") / overall + prior)
                / (sums(frame, kinds) + prior)
                for frame, overall in (
                    (real, real_mean),
                    (simulated.with_columns(weight=weights, n_trips=counts), mean),
                )
                for prior in [real["weight"].sum() * 0.02]
            ]
            by_kind[day_type] += 1.3 * np.log(rates[0] / rates[1])
            ratios.append(
                np.cov(counts, aweights=weights)
                / np.cov(real["n_trips"].to_numpy(), aweights=real["weight"].to_numpy())
            )
            print(f"{number}, {day_type}: {mean:.2f} trips for {real_mean:.2f}, variance ratio {ratios[-1]:.2f}")
            print(f"{commuting:.0%} of workers commute, and the median trip is {lived['metres'].median():.0f} m")
        spread = np.clip(outings.spread - 2 * np.log(np.average(ratios, weights=[5, 2])) * (number > 1), 0.3, 3)
        outings = replace(outings, out=out, by_kind=by_kind, spread=np.array(spread))
    return outings


def held_out(folder):
    diaries, people = surveys.diaries(folder, True), surveys.travellers(folder, True)
    trips = coded(surveys.trips(folder, people))

    def moments(table, values):
        whole = table["whole"].to_numpy() if "whole" in table.columns else None
        found = moment_sums(
            values.to_numpy(), *(table[name].to_numpy() for name in ("weight", "stratum", "day_type")), whole
        )
        return np.vectorize(lambda value: float(f"{value:.7g}"))(found).tolist()

    # Trips are compared as a whole, whoever made them.
    pooled = trips.with_columns(stratum=STRATA - 1)
    local = pooled.filter(pl.col("km") <= LONGEST_KM)
    return {
        "sums": {
            **{name: moments(diaries, diaries[ACTIVITIES[code]]) for name, code in TIME_USE.items()},
            "trips": moments(people, people["n_trips"]),
            "trip_km": moments(local, local["km"]),
            "departure_hour": moments(pooled, pooled["hour"]),
        },
        "median_km": round(float(np.quantile(local["km"], 0.5, weights=local["weight"], method="inverted_cdf")), 2),
        "activities": np.eye(len(ACTIVITIES))[surveys.sequences(folder, True)].mean(axis=0).round(3).tolist(),
        "departures": shares(sums(trips.with_columns(pl.col("hour").cast(int) - 4), {"day_type": 2, "hour": 24}))
        .round(4)
        .tolist(),
        "modes": shares(sums(trips, {"way": len(MODES)})).round(4).tolist(),
    }


def main():
    folder = Path(sys.argv[1])
    sequences, people = surveys.sequences(folder, False), surveys.travellers(folder, False)
    routines = fit_routines(
        sequences, np.ones(len(sequences)), surveys.day_totals(surveys.diaries(folder, False))
    ).summary()
    trips = coded(surveys.trips(folder, people))
    base_rates = BaseRates(
        Routines.from_summary(routines), first_outings(folder, people, trips), Checks({}, np.zeros(0)), len(sequences)
    )
    outings = fitted_outings(base_rates, people, trips).summary()
    summaries = {
        "credit": CREDIT,
        "diaries": len(sequences),
        "outings": outings,
        "routines": routines,
        "held_out": held_out(folder),
    }
    save_summaries(summaries, "us_daily_life.json")


if __name__ == "__main__":
    main()
