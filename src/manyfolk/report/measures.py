"""The measures that a study lists, and the checks on its arms."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
from markupsafe import Markup

from manyfolk.display.chart import Chart
from manyfolk.display.lines import over_time
from manyfolk.display.rendering import render
from manyfolk.display.section import Place, Section
from manyfolk.display.words import amount, listing
from manyfolk.engine.results.labels import measure_label
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.engine.settings.measures import MeasureSettings, Observed
from manyfolk.predictors.methods import HUMAN
from manyfolk.store.tables import Row

_TESTS = {
    "reach": "Did it reach people?",
    "placebo": "Did the model tell it from a placebo?",
    "opposite": "And from its opposite?",
    "identity": "Did people stay themselves?",
    "rewording": "Did the effect survive rewording?",
}


@dataclass(frozen=True)
class Measured:
    """One of the study's measures, or one option of it, with its card and its rows."""

    label: str
    settings: MeasureSettings
    card: Row
    tables: dict[str, pl.DataFrame]
    """The measure's rows of `estimates` and `effects`, by the card's method and the humans'."""

    def shown(self, arm: str, table: str, subgroup: str = "all", human: bool = False) -> str:
        rows = self.tables[table].filter((pl.col("method") == HUMAN) == human, arm=arm, subgroup=subgroup)
        return amount(next(rows.filter(time=self.card["time"] or 0).iter_rows(named=True), None), table == "effects")


class MeasuresSection(Section):
    """The card of the measures that a study lists, with the checks on its arms, and each measure over time."""

    place = Place.MEASURES

    def __init__(self, run: FinishedRun, worlds: WorldResults | None) -> None:
        super().__init__()
        folder, study = run.folder, run.study
        self.study, self._worlds, self.checks = study, worlds, folder.table("checks")
        self.costs = {arm: cost for arm, cost in worlds.about["costs"].items() if cost} if worlds else {}
        self.measures = []
        for name, settings in study.measures.items():
            own = pl.col("measure") == name
            card = folder.table("validity", own).row(-1, named=True)
            methods = pl.col("method").is_in([card["method"], HUMAN])
            tables = {table: folder.table(table, own, methods) for table in ("estimates", "effects")}
            for option in tables["estimates"]["option"].unique(maintain_order=True).to_list() or ["mean"]:
                rows = {table: found.filter(option=option) for table, found in tables.items()}
                self.measures.append(Measured(measure_label(study, name, option), settings, card, rows))

    @property
    def headline(self) -> str:
        """The first measure's level and effects, in a sentence."""
        if not self.measures:
            return ""
        measure, (first, *others) = self.measures[0], self.study.arms
        changes = [f"{measure.shown(arm, 'effects')} in {arm}" for arm in others]
        level = f"{measure.label}{self.when(measure)}: {measure.shown(first, 'estimates')}"
        return f"{level} in the {first} arm. Against that, {listing(changes)}." if others else f"{level}."

    def when(self, measure: Measured) -> str:
        if not (self._is_dated(measure) and self._worlds) or measure.card["time"] is None:
            return ""
        return f", {self._worlds.date(measure.card['time'])}"

    def beside(self, measure: Measured, observed: Observed) -> tuple[str, str]:
        """The simulated figure and the real one, at the card's time."""
        keys = observed.arm or self.study.arms[0], "effects" if observed.effect else "estimates", observed.subgroup
        return measure.shown(*keys), measure.shown(*keys, human=True)

    def outcome(self, arm: str, test: str) -> tuple[str, str] | None:
        """How an arm fared on one kind of check: a word for the table, and its CSS class."""
        passed = self.checks.filter(arm=arm, test=test)["passed"]
        if not passed.count():
            return ("not shown", "unvalidated") if len(passed) else None
        if passed.all(ignore_nulls=False):
            return "yes", "distribution"
        return ("no", "none") if not passed.sum() else (f"{passed.sum()} of {len(passed)}", "inconclusive")

    def charts(self) -> Iterator[Chart]:
        for measure in self.measures:
            rows = measure.tables["estimates"].filter(subgroup="all")
            if rows["time"].n_unique() > 1:
                dated = self._worlds if self._is_dated(measure) else None
                from_zero = not (dated and dated.calendar.monthly)
                yield Chart(
                    measure.label, "", over_time(self.study.arms, rows, dated.calendar if dated else None, from_zero)
                )

    def summary(self) -> list[str]:
        parts = ["experiment:", self.headline]
        parts += [f"Claim: {measure.card['claim']}. {measure.card['reason']}" for measure in self.measures[:1]]
        if self.checks.height:
            parts.append(f"Checks passed: {self.checks['passed'].sum()} of {self.checks.height}.")
        if failed := self.checks.filter(~pl.col("passed")).select("test", "arm").unique(maintain_order=True).rows():
            parts.append(f"Failed: {listing([f'{test} in {arm}' for test, arm in failed])}.")
        if unmade := self.checks["passed"].null_count():
            parts.append(f"Could not be made: {unmade}.")
        return [" ".join(filter(None, parts))]

    def cards(self) -> Markup:
        return render(__package__, "measures/cards.html", experiment=self, tests=_TESTS)

    def details(self) -> Markup:
        return render(__package__, "measures/details.html", charts=list(self.charts()))

    def _is_dated(self, measure: Measured) -> bool:
        """Whether a measure's times are days or months. A query with a single time is of the whole run."""
        several = measure.tables["estimates"]["time"].n_unique() > 1
        return bool(self._worlds) and (measure.settings.is_periodic or (several and bool(measure.settings.sql)))
