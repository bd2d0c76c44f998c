"""The American Time Use Survey and the National Household Travel Survey, each in a fitting and a held-out half."""

from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.randomness import uniform
from manyfolk.features.town.base_rates.routine_fit import DayTotals
from manyfolk.features.town.base_rates.routines import ACTIVITIES
from manyfolk.features.town.base_rates.strata import strata_of

LETTERS = dict(zip(ACTIVITIES, ("C", "F", "M", "H", "JG", "D", "A", "BEILK", "NO"), strict=True))
MINUTES = dict(
    zip(
        ACTIVITIES,
        (
            "sleep",
            "work",
            "education",
            "eating",
            "shopping services",
            "leisure",
            "sports",
            "personal_care household caring phone uncoded",
            "religious volunteer",
        ),
        strict=True,
    )
)
STUDENT = pl.col("age").is_between(16, 22)
"""Neither survey's extract says who studies, so those of this age who have no job stand for students."""


def _half(file: Path, identifier: str, held_out: bool) -> pl.DataFrame:
    table = pl.read_csv(file, infer_schema_length=None)
    return table.filter((uniform(table[identifier].to_numpy(), "held out") < 0.5) == held_out)


def _with_strata(table: pl.DataFrame, job: pl.Expr) -> pl.DataFrame:
    table = table.with_columns(employment=pl.coalesce(job, pl.when(STUDENT).then(pl.lit("Student")), pl.lit("Other")))
    table = table.filter((pl.col("age") >= 18) | (pl.col("employment") == "Student"))
    table = table.with_columns(pl.col("age").clip(18))
    return table.with_columns(stratum=strata_of(table.select("employment", "age", "sex")))


def sequences(folder: Path, held_out: bool) -> np.ndarray:
    table = _half(folder / "atus_weekday_sequences.csv", "case_id", held_out)
    codes = {letter: code for code, letters in enumerate(LETTERS.values()) for letter in letters}
    return np.array([[codes[letter] for letter in sequence] for sequence in table["sequence"]])


def diaries(folder: Path, held_out: bool) -> pl.DataFrame:
    table = _half(folder / "atus_2012_2016_minutes.csv.gz", "case_id", held_out)
    table = _with_strata(table, pl.col("full_part_time").replace({"FT": "Full-time", "PT": "Part-time"}))
    return table.with_columns(
        **{name: pl.sum_horizontal(f"{part}_min" for part in parts.split()) for name, parts in MINUTES.items()},
        day_type=pl.max_horizontal("weekend", "holiday"),
    )


def day_totals(table: pl.DataFrame) -> DayTotals:
    """The sequences have no activity for travel, so it counts among the chores."""
    minutes = table.with_columns(pl.col("chores") + pl.col("travel_min")).select(ACTIVITIES).to_numpy()
    return DayTotals(minutes, *(table[name].to_numpy() for name in ("stratum", "day_type", "weight")))


def travellers(folder: Path, held_out: bool) -> pl.DataFrame:
    """The survey does not tell full from part time, so a worker counts as half of each."""
    table = _half(folder / "nhts_2022_persons.csv.gz", "household_id", held_out).rename({"weekend": "day_type"})
    working = pl.col("worker") == "Worker"
    table = table.with_columns(whole="weight", weight=pl.when(working).then(pl.col("weight") / 2).otherwise("weight"))
    full, part = (_with_strata(table, pl.when(working).then(pl.lit(job))) for job in ("Full-time", "Part-time"))
    return pl.concat([full, part.filter(working)])


def trips(folder: Path, people: pl.DataFrame) -> pl.DataFrame:
    """Of these people, with their weights. `hour` runs from 4 to 28."""
    table = (
        pl.read_csv(folder / "nhts_2022_trips.csv.gz", infer_schema_length=None).drop("weight").drop_nulls("start_time")
    )
    start = pl.col("start_time").str.to_time("%H:%M")
    hour = (start.dt.hour() + start.dt.minute() / 60 + 20) % 24 + 4
    return table.join(people, on="person_id").with_columns(hour=hour, km=pl.col("miles") * 1.609344)
