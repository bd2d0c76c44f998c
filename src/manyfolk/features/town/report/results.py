"""What a day in town came to, in sentences and rows."""

from functools import cached_property

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.display.dots import STYLES
from manyfolk.display.words import duration, listing, percent
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.features.town.anchors.checks import CHECKED
from manyfolk.features.town.settings import TownSettings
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
        self.settings, self.calls, self.town = settings, settings.calls, self.about["town"]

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
        """The cards of what the town's surveys check."""
        return self.tables["validity"].drop_nulls(["mean_error", "n_scoring"])

    @cached_property
    def checked(self) -> dict[int, list[tuple[str, Row, list[Row]]]]:
        """For the first ordinary day of each type: each measure, the humans, and each method's card."""
        found, cards = {}, self._scored.sort(pl.col("method").cast(pl.Enum(list(STYLES))))
        for day in cards["time"].unique().sort():
            found[day] = [
                (measure, human, cards.filter(measure=measure, time=day).to_dicts())
                for measure in CHECKED
                if (human := self.one("estimates", measure, time=day, method="human"))
            ]
        return found

    @cached_property
    def clearances(self) -> list[str]:
        """How long it took those who answered a call to get there, from the last message before the first left."""
        sentences, size = [], self.folder.about["population"]["size"] * self.study.replicates
        called = self.folder.table("trips", pl.col("purpose").is_in(list(self.calls)))
        for (arm, name), trips in called.sort("depart").group_by("arm", "purpose", maintain_order=True):
            told = max(
                (
                    self.when(t)
                    for step, t in self.changes
                    if step.tell and step.happens_in(str(arm)) and self.when(t) <= trips["depart"][0]
                ),
                default=trips["depart"][0],
            )
            there = trips.filter(pl.col("failure").is_null(), pl.col("arrive").is_not_null())
            waits = (there["arrive"] - told).dt.total_seconds()
            times = [duration(float(waits.quantile(share) or 0)) for share in (0.5, 0.9, 1.0)]
            sentence = (
                f"In the {arm} arm, {percent(trips.height / size)} of people set out to {self.calls[str(name)].do}."
            )
            if there.height:
                sentence += _CLEARED.format(*times)
            sentences.append(
                sentence
                + f" {percent(1 - there.height / trips.height)} of them found no room, or did not get there."
                * (there.height < trips.height)
            )
        return sentences
