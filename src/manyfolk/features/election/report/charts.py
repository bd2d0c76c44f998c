"""An election's maps and charts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from markupsafe import Markup

from manyfolk.display.chart import Chart
from manyfolk.display.dots import AXIS, LAYOUT, by_subgroup, dots
from manyfolk.display.words import chance, points
from manyfolk.features.election.report.results import ElectionResults
from manyfolk.features.election.report.us_map import Shade, us_map
from manyfolk.features.election.returns import EVERYWHERE
from manyfolk.features.election.settings import DEMOCRATIC, REPUBLICAN, TURNOUT, VOTE
from manyfolk.people.states import STATE_NAMES
from manyfolk.predictors.methods import BASELINE, HUMAN

_TINTS = {
    DEMOCRATIC: ("#D3E3F5", "#8FB8E3", "#4A89C8", "#1B5599"),
    REPUBLICAN: ("#F8DAD5", "#EFA197", "#DB5F52", "#A8281F"),
}
_OTHER_TINTS = ("#F7EBC8", "#EFD285", "#DDAE35", "#A87B00")
_UNMOVED = "#EEF0F3"
_CHANCES, _MOVES = (0.65, 0.8, 0.95), (0.01, 0.02, 0.05)
_MOST_PANELS = 3
_MOST_BARS = 60


@dataclass(frozen=True)
class Map:
    """A map of the states for the report, with its title, note and legend."""

    title: str
    note: str
    picture: Markup
    legend: list[tuple[str, str]]
    """Pairs of a colour and its meaning."""


def colour_of(option: str) -> str | None:
    """The colour of a major US party, or None for any other option."""
    return _TINTS[option][-1] if option in _TINTS else None


class ElectionCharts:
    """Draws an election's maps and charts from its results."""

    def __init__(self, results: ElectionResults) -> None:
        self._results = results
        regions = results.tables["regions"].filter(pl.col("region") != EVERYWHERE)
        self._regions = regions.filter(pl.col("method").is_in(results.methods))
        self._in_region = pl.col("subgroup").str.starts_with(f"{results.about['regions']}=")

    def place(self, region: str) -> str:
        return STATE_NAMES.get(region, region) if self._results.settings.college else region

    def forecast_map(self, arm: str | None = None) -> Map | None:
        """A map of who leads each state, for the Electoral College only."""
        results, arm = self._results, arm or self._results.arm
        if not results.settings.college:
            return None
        leading = self._regions.filter(arm=arm).sort("share").group_by("method", "region").last()
        actual = dict(leading.filter(method=HUMAN).select("region", "option").rows())
        shades = {}
        for row in leading.filter(method=results.method).iter_rows(named=True):
            region, option, odds = row["region"], row["option"], row["win_probability"]
            real = f" {results.name(actual[region])} won." if region in actual else ""
            title = f"{self.place(region)}: {results.name(option, arm)} {row['share']:.1%}, chance {chance(odds)}."
            tint = _TINTS.get(option, _OTHER_TINTS)[np.digitize(odds, _CHANCES)]
            shades[region] = Shade(tint, title + real, actual.get(region, option) != option)
        has_wrong_calls = any(shade.marked for shade in shades.values())
        note = "A dark outline and a × mark a wrong call." if has_wrong_calls else ""
        steps = ["under 65%", "65%", "80%", "95% or more"]
        return Map("Who leads each state, and their chance there", note, us_map(shades), self._legend(steps, arm))

    def change_map(self, arm: str) -> Map | None:
        """A map of how an arm moves each state's two-party vote, for the Electoral College only."""
        results = self._results
        if not results.settings.college:
            return None
        rows = self._regions.filter(method=results.method).sort("region")

        def lead(own: str) -> pl.Series:
            democratic, republican = (rows.filter(arm=own, option=party)["share"] for party in _TINTS)
            return democratic / (democratic + republican)

        shades = {}
        for region, before, after in zip(rows["region"].unique().sort(), lead(results.arm), lead(arm), strict=True):
            party = DEMOCRATIC if after > before else REPUBLICAN
            move = abs(after - before)
            title = f"{self.place(region)}: {points(move)} points towards {results.name(party, arm)}."
            tint = _TINTS[party][np.digitize(move, _MOVES)] if move > 5e-4 else _UNMOVED
            shades[region] = Shade(tint, title, (before > 0.5) != (after > 0.5))
        note = "In points of the two-party vote. A dark outline and a × mark a state that changes hands."
        return Map("Where the vote moves", note, us_map(shades), self._legend(["under 1", "1", "2", "5 or more"], arm))

    def seats(self) -> Chart | None:
        """A histogram of the leader's seats over the simulations."""
        results = self._results
        rows = results.tables["seats"].filter(method=results.method, arm=results.arm, option=results.leader)
        if rows.is_empty() or not results.unit:
            return None
        total = int(self._regions.unique("region")["seats"].sum())
        majority = total // 2 + 1
        width = math.ceil(total / _MOST_BARS)
        # The bars' edges fall on the majority, so that none holds both wins and losses.
        start = (pl.col("seats") - majority) // width * width + majority
        bars = rows.group_by(start.alias("start")).agg(pl.col("probability").sum() * 100).sort("start")
        if results.settings.college:
            colours = [_TINTS.get(option, _OTHER_TINTS)[2] for option in results.ranking[:2]]
        else:
            colours = ["#0072B2", "#B8BEC6"]
        trace = {
            "type": "bar",
            "x": (bars["start"] + (width - 1) / 2).to_list(),
            "y": bars["probability"].round(2).to_list(),
            "width": width * 0.9,
            "marker": {"color": [colours[1] if first < majority else colours[0] for first in bars["start"]]},
            "hovertemplate": "%{y:.1f}%<extra></extra>",
        }
        marks = {f"majority: {majority}": (majority - 0.5, 1.1)}
        if actual := results.one("winners", method=HUMAN):
            marks[f"result: {actual['seats']}"] = (actual["seats"], 1.0)
        layout = LAYOUT | {
            "height": 280,
            "showlegend": False,
            "margin": {"l": 10, "r": 10, "t": 44, "b": 30},
            "xaxis": AXIS | {"range": [-0.5, total + 0.5], "showgrid": False, "zeroline": False, "tickformat": "d"},
            "yaxis": AXIS | {"ticksuffix": "%"},
            "shapes": [
                {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": y, "line": {"width": 1.2}}
                for x, y in marks.values()
            ],
            "annotations": [
                {"text": text, "x": x, "yref": "paper", "y": y, "yanchor": "bottom", "showarrow": False}
                for text, (x, y) in marks.items()
            ],
        }
        title = f"{results.unit.capitalize()} for {results.name(results.leader)}"
        return Chart(title, "How often each total came up in the simulations.", {"data": [trace], "layout": layout})

    def regions(self) -> Chart | None:
        """A chart of the leader's share in each region."""
        results = self._results
        rows = self._regions.filter(arm=results.arm, option=results.leader)
        if rows.is_empty():
            return None
        order = rows.filter(method=results.method).sort("share", descending=True).select("region")
        rows = order.join(rows, "region", maintain_order="left").with_columns(
            heading=pl.lit(""),
            row=pl.col("region").replace(STATE_NAMES if results.settings.college else {}),
            panel=pl.lit(""),
            estimate="share",
            extrapolated=False,
        )
        return Chart(f"{results.name(results.leader)}’s share of the vote", "", dots(rows, shares=True, human="Result"))

    def crosstabs(self) -> Iterator[Chart]:
        results = self._results
        rows = self._shown("estimates", results.arm).filter(~self._in_region)
        note = "No result tests these subgroups." if rows["subgroup"].n_unique() > 1 else ""
        votes = self._by_candidate(rows, results.ranking[:_MOST_PANELS], results.arm)
        yield Chart("Share of the vote", note, dots(votes, shares=True, human="Result"))
        turnout = by_subgroup(rows.filter(measure=TURNOUT), ["Yes"])
        if turnout.height:
            yield Chart("Turnout", "", dots(turnout, shares=True, human="Result"))

    def effects(self, arm: str) -> Iterator[Chart]:
        results = self._results
        rows = self._shown("effects", arm)
        if results.has_model:
            rows = rows.filter(pl.col("method") != BASELINE)
        if results.settings.college:
            rows = rows.filter(~self._in_region)
        votes = self._by_candidate(rows, results.ranking[:2], arm)
        left, right = (results.name(option, arm) for option in results.ranking[:2])
        note = f"Change in the share of the vote, in points, for {left} on the left and {right} on the right."
        yield Chart("Who moves", note, dots(votes, shares=True, change=True))
        turnout = by_subgroup(rows.filter(measure=TURNOUT), ["Yes"])
        if turnout.height:
            yield Chart("Change in turnout", "", dots(turnout, shares=True, change=True))

    def _shown(self, table: str, arm: str) -> pl.DataFrame:
        shown = pl.col("method").is_in(self._results.methods) | (pl.col("measure") == TURNOUT)
        return self._results.tables[table].filter(shown, arm=arm)

    def _by_candidate(self, rows: pl.DataFrame, options: Sequence[str], arm: str) -> pl.DataFrame:
        names = {option: self._results.name(option, arm) for option in options}
        return by_subgroup(rows.filter(measure=VOTE), list(options)).with_columns(pl.col("panel").replace(names))

    def _legend(self, steps: Sequence[str], arm: str) -> list[tuple[str, str]]:
        return [
            (tint, f"{self._results.name(party, arm)}: {step}" if step == steps[0] else step)
            for party, tints in _TINTS.items()
            for tint, step in zip(tints, steps, strict=True)
        ]
