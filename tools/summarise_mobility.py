"""Prints the real mobility that the two hurricane examples are set against.

Each day's figure is the affected places' mobility against their usual for that weekday, divided by the same for places
that the storm missed. So weekends, holidays and the pandemic cancel. Its error is that ratio's spread on ordinary days.

Usage: python tools/summarise_mobility.py DATA_FOLDER
"""

import sys
from datetime import date
from pathlib import Path

import polars as pl


def against_usual(rows: pl.DataFrame, column: str, usual: tuple[date, date]) -> pl.DataFrame:
    """A row for each date, with the mean of the `affected` and of the `control` places."""
    ordinary = pl.col(column).filter(pl.col("date").is_between(*usual)).mean().over("fips", pl.col("date").dt.weekday())
    shares = rows.with_columns(share=pl.col(column) / ordinary)
    return shares.pivot("role", index="date", values="share", aggregate_function="mean").sort("date")


def storm(days: pl.DataFrame, usual: tuple[date, date], shown: tuple[date, date]) -> dict[str, object]:
    days = days.with_columns(ratio=pl.col("affected") / pl.col("control"))
    values, ordinary = (days.filter(pl.col("date").is_between(*span))["ratio"] for span in (shown, usual))
    return {"values": values.round(2).to_list(), "error": round(ordinary.std(), 2)}


def summaries(folder: Path) -> dict[str, dict[str, object]]:
    counties = pl.read_csv(folder / "hurricane" / "sally_2020_county_mobility.csv", try_parse_dates=True)
    states = pl.read_csv(folder / "hurricane" / "dorian_2019_state_flows.csv", try_parse_dates=True)
    states = states.filter((pl.col("role") == "control") | (pl.col("state") == "South Carolina"))
    before_sally, before_dorian = (date(2020, 8, 15), date(2020, 9, 11)), (date(2019, 8, 1), date(2019, 8, 27))
    sally, dorian = (
        against_usual(counties, "m50_index", before_sally),
        against_usual(states, "within_pop_flows", before_dorian),
    )
    ordinary = dorian.filter(pl.col("date").is_between(*before_dorian))["control"]
    holiday = dorian.filter(date=date(2019, 9, 2))["control"].round(2).to_list()
    return {
        "sally": storm(sally, before_sally, (date(2020, 9, 13), date(2020, 9, 18))),
        "dorian": storm(dorian, before_dorian, (date(2019, 8, 28), date(2019, 9, 6))),
        "labor day": {"values": holiday, "error": round(ordinary.std(), 2)},
    }


if __name__ == "__main__":
    for name, summary in summaries(Path(sys.argv[1])).items():
        print(name, summary)
