"""The results of a day in town, as sentences and rows for the report."""

from functools import cached_property

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.display.dots import STYLES
from manyfolk.display.words import duration, listing, percent
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.features.town.base_rates.checks import CHECKED
from manyfolk.features.town.settings import TownSettings
from manyfolk.predictors.methods import HUMAN
from manyfolk.store.tables import Row

_CLEARED = " Half of them were there {} after the message, nine in ten after {}, and the last after {}."


class TownResults(WorldResults):
    """The worlds' results, with the town's own headline and its scores against held-out respondents."""

    title = "town"

    def __init__(self, run: FinishedRun) -> None:
        settings = run.study.world(TownSettings)
        if settings is None:
            raise InputError("This run has no town.")
        super().__init__(run)
        self.settings = settings
        self.prompted_activities = settings.prompted_activities
        self.town = self.about["town"]

    @property
    def headline(self) -> str:
        asleep, working, trips = (
            (self.one("estimates", name) or {}).get("estimate", 0) for name in ("asleep", "working", "trips")
        )
        hours = f"sleep {asleep / 60:.1f} hours, work {working / 60:.1f}"
        return f"On {self.date(self.day)}, people {hours}, and make {trips:.2f} trips."

    @property
    def quoted_methods(self) -> list[str]:
        return [self.method]

    @property
    def compared_outcome(self) -> tuple[str, int]:
        return "trips", self.compared_days[0]

    @property
    def findings(self) -> list[str]:
        return [*super().findings, *self.clearances]

    @property
    def claims(self) -> str:
        scored = self._scored.filter(method=self.method, time=min(self.checked, default=0))
        by_claim = scored.group_by("claim", maintain_order=True).agg("measure").rows()
        return "; ".join(f"{claim} for {listing(measures)}" for claim, measures in by_claim) or super().claims

    @property
    def _scored(self) -> pl.DataFrame:
        """The rows of the table `validity` that were scored against held-out respondents."""
        return self.tables["validity"].drop_nulls(["mean_error", "n_scoring"])

    @cached_property
    def checked(self) -> dict[int, list[tuple[str, Row, list[Row]]]]:
        """For the first ordinary day of each type: each measure, the humans, and each method's card."""
        found = {}
        cards = self._scored.sort(pl.col("method").cast(pl.Enum(list(STYLES))))
        for day in cards["time"].unique().sort():
            rows = []
            for measure in CHECKED:
                if human := self.one("estimates", measure, time=day, method=HUMAN):
                    rows.append((measure, human, cards.filter(measure=measure, time=day).to_dicts()))
            found[day] = rows
        return found

    @cached_property
    def clearances(self) -> list[str]:
        """For each arm and prompted activity, sentences on how many people set out and how soon they arrived."""
        prompted = self.folder.table("trips", pl.col("purpose").is_in(list(self.prompted_activities)))
        groups = prompted.sort("depart").group_by("arm", "purpose", maintain_order=True)
        return [self._clearance(str(arm), str(name), trips) for (arm, name), trips in groups]

    def _clearance(self, arm: str, name: str, trips: pl.DataFrame) -> str:
        """Describes one arm's trips for one activity, timed from the last message before the first departure."""
        size = self.folder.about["population"]["size"] * self.study.replicates
        first = trips["depart"][0]
        messages = [self.when(time) for step, time in self.changes if step.tell and step.happens_in(arm)]
        told = max((time for time in messages if time <= first), default=first)
        there = trips.filter(pl.col("failure").is_null(), pl.col("arrive").is_not_null())
        action = self.prompted_activities[name].do
        text = f"In the {arm} arm, {percent(trips.height / size)} of people set out to {action}."
        if there.height:
            waits = (there["arrive"] - told).dt.total_seconds()
            text += _CLEARED.format(*(duration(float(waits.quantile(share) or 0)) for share in (0.5, 0.9, 1.0)))
        if there.height < trips.height:
            text += f" {percent(1 - there.height / trips.height)} of them found no room, or did not get there."
        return text
