"""Real days on which people heard of weather or of an order, and how far they then travelled.

The texts in known_days.tsv were written by a language model, from what was known on each morning, before any of those
days' mobility had been looked at.
"""

import csv
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import polars as pl
from experiment_bank import is_set_aside

_SPRING_2020 = date(2020, 5, 1)
_WEEKS = (-3, -2, -1, 1, 2, 3)


def _hours_of(weather: str) -> pl.Expr:
    return pl.col("weather").str.contains(weather).sum()


_RAIN = _hours_of("moderate rain|heavy.* rain")
_ON_THE_ROAD = {
    "Light rain and drizzle for much of today.": (_hours_of("light rain|drizzle") >= 6) & (_RAIN == 0),
    "Steady rain today, heavy at times.": _RAIN >= 5,
    "Showers and thunderstorms today.": _hours_of("thunderstorm") >= 3,
    "Light snow on and off today.": (_hours_of("light snow") >= 6) & (_hours_of("heavy snow") == 0),
    "Foggy this morning, and damp and gray later.": (_hours_of("fog") >= 3) & (_hours_of("snow|rain") == 0),
    "Hot and sunny today, with a high in the nineties.": pl.col("celsius").max() >= 32.2,
    "Bitterly cold today, and it stays below zero.": pl.col("celsius").max() <= -17.8,
    "Overcast and dry today.": _hours_of("overcast") >= 10,
}
"""A forecast, and the days of the traffic counts that it would have described."""
NOTICES = (
    "The town hall has a new coat of paint.",
    "Reminder: dog licenses are due for renewal next month.",
    "Our high school's chess team has won the state final.",
    "Warning: some emails that claim to come from the tax office are fake.",
    "Please remember to test your smoke alarm this month.",
    "The council voted last night to raise the property tax.",
    "Police arrested two men for a burglary last spring.",
    "An earthquake has killed hundreds of people in a country overseas.",
    "Corrupt officials covered up abuse at a care home. This is an outrage!",
    "Protect the climate: walk, cycle or take the bus.",
    "Ten years ago today, a hurricane flooded this town.",
    "Sunny and mild today, with a light breeze.",
    "Prices rose again last month, and layoffs are expected.",
    "I support gun control, because too many children are being shot.",
    "The bakery on Main Street now opens at seven.",
    "Flu shots are available at your pharmacy.",
)
"""Texts that give nobody a reason to stay at home. That they change nothing is assumed, and not measured."""


class KnownDay(NamedTuple):
    """`real` is against a normal day: the median person's furthest `distance` from home, or the `cars` on a road."""

    event: str
    text: str
    measure: str
    real: float
    weekend: bool = False

    @property
    def aside(self) -> bool:
        return is_set_aside(self.event)


def known_days(folder: Path) -> list[KnownDay]:
    notices = [KnownDay(text, text, "cars", 1.0) for text in NOTICES]
    return [*_of_states(folder), *_of_a_road(folder), *notices]


def holidays(folder: Path) -> dict[str, float]:
    """Each holiday's traffic over that of the weekdays around it."""
    days = _days_on_the_road(folder).filter(pl.col("date").dt.weekday() < 6)
    usual = pl.col("vehicles").rolling_median_by("date", "28d")
    found = days.with_columns(share=pl.col("vehicles") / usual).drop_nulls("holiday").group_by("holiday")
    return dict(found.agg(pl.col("share").mean()).sort("holiday").rows())


def weekend(folder: Path) -> float:
    """The traffic of a weekend day over that of a weekday."""
    means = _days_on_the_road(folder).group_by(pl.col("date").dt.weekday() > 5).agg(pl.col("vehicles").mean())
    weekday, off = means.sort("date")["vehicles"]
    return float(off / weekday)


def _of_states(folder: Path) -> list[KnownDay]:
    """A day is set against the same weekday in nearby weeks, and against other states, so that holidays cancel.

    Stay-at-home orders came everywhere at once, so their days are set against the index's base, in February 2020.
    """
    rows = pl.read_csv(folder / "behaviour" / "state_daily_mobility.csv.gz", try_parse_dates=True)
    days = []
    with Path(__file__).with_name("known_days.tsv").open(encoding="utf-8") as file:
        for own in csv.DictReader(file, delimiter="\t"):
            day = date.fromisoformat(own["date"])
            nearby = pl.col("date").is_in([day + timedelta(weeks=weeks) for weeks in _WEEKS])
            usual = pl.col("m50_index").filter(nearby).median() if day >= _SPRING_2020 else pl.lit(100)
            shares = rows.group_by("state").agg(share=pl.col("m50_index").filter(date=day).mean() / usual)
            if (share := shares.filter(state=own["state"])["share"].item()) is not None:
                elsewhere = shares.select(pl.col("share").median()).item() if day >= _SPRING_2020 else 1
                days.append(KnownDay(own["event"], own["text"], "distance", share / elsewhere, day.weekday() >= 5))
    return days


def _of_a_road(folder: Path) -> list[KnownDay]:
    days = _days_on_the_road(folder).filter(pl.col("holiday").is_null(), pl.col("date").dt.weekday() < 6)
    usual = pl.col("vehicles").filter("dry").mean().over(pl.col("date").dt.truncate("1mo"))
    days = days.with_columns(share=pl.col("vehicles") / usual)
    return [KnownDay(text, text, "cars", days.filter(text).select("share").mean().item()) for text in _ON_THE_ROAD]


def _days_on_the_road(folder: Path) -> pl.DataFrame:
    """The days that were counted in every hour from 06:00 to 20:00."""
    file = folder / "behaviour" / "i94_hourly_traffic.csv.gz"
    hours = pl.read_csv(file, try_parse_dates=True, infer_schema_length=None)
    days = hours.filter(pl.col("hour").dt.hour().is_between(6, 20)).group_by(date=pl.col("hour").dt.date())
    kinds = {"counted": pl.len(), "dry": _hours_of("rain|snow|drizzle") == 0} | _ON_THE_ROAD
    return days.agg(pl.col("vehicles").sum(), pl.col("holiday").max(), **kinds).filter(counted=15).sort("date")
