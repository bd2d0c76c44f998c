"""What a study's closures and levers did to the traffic, in figures and on a map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from manyfolk.display.words import amount, listing
from manyfolk.features.town.keys import Places, TownStep
from manyfolk.features.town.policy import NAME
from manyfolk.features.town.report.results import TownResults

_MOST_LINES, _WIDTH, _STREETS = 12_000, 1000, 6
_NOTICED = 0.1
"""A link is coloured if its cars change by this share of those on a busy link."""
OUTCOMES = (
    ("travelling", "mean"),
    ("trips", "mean"),
    ("km", "mean"),
    ("mode", "car"),
    ("mode", "bus"),
    ("co2_kg", "mean"),
)


def changes_traffic(step: TownStep) -> bool:
    return NAME in step.policy_changes or bool(step.close and not isinstance(step.close, Places))


def link_volumes(results: TownResults) -> pl.DataFrame:
    """Each link's cars a day and their mean delay, by arm, from the day on which the arms part.

    `cars_change` and `delay_change` are against the first arm. Days of gridlock in any arm are left out.
    """
    broken = {day for days in results.broken.values() for day in days}
    days = [day for day in range(results.day, results.periods) if day not in broken]
    sums = results.folder.table("links", pl.col("day").is_in(days)).group_by("arm", "link")
    means = sums.agg(
        cars=pl.sum("cars") / (len(days) * results.study.replicates),
        delay_seconds=(pl.col("cars") * pl.col("delay_seconds")).sum() / pl.sum("cars"),
    ).cast({"arm": pl.String})
    every = pl.DataFrame({"arm": results.study.arms if days else []}, {"arm": pl.String})
    every = every.join(results.folder.table("roads"), how="cross", maintain_order="left_right")
    rows = every.join(means, ["arm", "link"], "left", maintain_order="left")
    rows = rows.with_columns(pl.col("cars", "delay_seconds").fill_null(0))
    return rows.with_columns(
        cars_change=pl.col("cars") - pl.first("cars").over("link"),
        delay_change=pl.col("delay_seconds") - pl.first("delay_seconds").over("link"),
    )


@dataclass(frozen=True)
class Stroke:
    """Some links that are drawn alike, as an SVG path."""

    colour: str
    width: float
    path: str


class Traffic:
    """The traffic card's figures. They are of the last day, when people have had longest to adjust."""

    def __init__(self, results: TownResults) -> None:
        self.results, self.day, self.others = results, results.periods - 1, results.study.arms[1:]
        self._people = results.settings.residents or results.run.about["population"]["size"]

    @property
    def headline(self) -> str:
        results = self.results
        usual = f"People travel for {amount(self.figure('estimates', results.arm, *OUTCOMES[0]))} minutes a day"
        changes = [
            f"{amount(effect, True)} in {arm}"
            for arm in self.others
            if (effect := self.figure("effects", arm, *OUTCOMES[0]))
        ]
        return f"{usual} in the {results.arm} arm. Against that, {listing(changes)}." if changes else f"{usual}."

    def figure(self, table: str, arm: str, measure: str, option: str) -> dict[str, float | None] | None:
        return self.results.one(table, measure, option=option, arm=arm, time=self.day)

    @property
    def revenues(self) -> list[str]:
        """What each arm's charge takes from the whole town."""
        sentences = []
        for arm in self.results.study.arms:
            if (paid := self.figure("estimates", arm, "charge_cents", "mean")) and paid["estimate"]:
                dollars = {end: (paid[end] or 0) * self._people / 100 for end in ("estimate", "low", "high")}
                sentences.append(
                    f"In {arm}, the charge takes ${amount(dollars)} a day from {self._people:,} residents."
                )
        return sentences

    @cached_property
    def volumes(self) -> pl.DataFrame:
        return link_volumes(self.results)

    def streets(self, arm: str) -> list[tuple[str, float, float, float]]:
        """The streets that change most, each by its most changed link: usual cars, and changes in cars and delay."""
        rows = self.volumes.filter(pl.col("street").is_not_null(), pl.col("cars_change") != 0, arm=arm)
        rows = rows.sort(pl.col("cars_change").abs(), descending=True, maintain_order=True)
        rows = rows.unique("street", keep="first", maintain_order=True).head(_STREETS)
        return rows.select("street", pl.col("cars") - pl.col("cars_change"), "cars_change", "delay_change").rows()

    def drawing(self, arm: str) -> tuple[str, list[Stroke]]:
        """An SVG's view box, and the roads: grey, or coloured and as wide as their change in cars."""
        rows = self.volumes.filter(arm=arm).top_k(
            _MOST_LINES, by=[pl.col("cars") + pl.col("cars_change").abs(), "link"]
        )
        busy = max(float(np.quantile(rows["cars"] - rows["cars_change"], 0.95)), 1.0)
        step = (pl.col("cars_change") / busy / _NOTICED).cast(pl.Int64).clip(-8, 8)
        points = rows.select("link", "longitude", "latitude", step=step).explode("longitude", "latitude")
        east, north = points["longitude"].to_numpy(), points["latitude"].to_numpy()
        x, y = (east - east.min()) * np.cos(np.radians(north.mean())), north.max() - north
        x, y = (np.rint(own * _WIDTH / max(x.max(), y.max())).astype(int) for own in (x, y))
        moves = pl.when(pl.col("link").is_first_distinct()).then(pl.lit("M")).otherwise(pl.lit("L"))
        points = points.with_columns(x=x, y=y).with_columns(path=pl.format("{}{} {}", moves, "x", "y"))
        paths = points.group_by("step").agg(pl.col("path").str.join()).sort(pl.col("step").abs(), "step")
        strokes = [
            Stroke("#d55e00" if step > 0 else "#0072b2" if step else "#d3d7dd", 1 + abs(step) * 0.7, path)
            for step, path in paths.rows()
        ]
        return f"-8 -8 {x.max() + 16} {y.max() + 16}", strokes
