"""What a study's worlds measured, read from a finished run, in rows and in sentences."""

from datetime import datetime
from functools import cached_property

import polars as pl

from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import HOUR, moment
from manyfolk.display.words import amount, listing
from manyfolk.engine.results.labels import measure_label
from manyfolk.engine.results.run import FinishedRun
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.predictors.methods import BASELINE, HUMAN, leading_method
from manyfolk.store.tables import Row

_QUOTED = 3


class WorldResults:
    """The estimates of the worlds' measures. A feature may subclass it, to say more in the run's first card."""

    title = "life"

    def __init__(self, run: FinishedRun) -> None:
        folder, study, worlds = run.folder, run.study, run.study.all_worlds
        self.run, self.folder, self.study, self.about = run, folder, study, run.about["living"]
        self.method, self.arm = self.about["method"], study.arms[0]
        self._named = [name for block in worlds.blocks.values() for name in block.own_measures]
        self._built_in = [name for name in (*worlds.measures, *worlds.series) if name not in self._named]
        elsewhere = [*study.feature_measures, *(name for name, measure in study.measures.items() if measure.is_new)]
        own = ~pl.col("measure").is_in(elsewhere)
        self.tables = {name: folder.table(name, own) for name in ("estimates", "effects", "validity")}
        found = self.tables["estimates"].filter(pl.col("method") != HUMAN).group_by("measure").agg("method")
        self._methods = {measure: leading_method(methods) for measure, methods in found.rows()}
        *times, end = study.times
        self.calendar, self.periods = Calendar(study.start, end, self.about["unit"] == "month"), self.about["periods"]
        self.changes = [(step, time) for step, time in zip(study.steps, times, strict=True) if step.intervenes]
        self.broken: dict[str, list[int]] = self.about.get("broken", {})
        """By arm, the days of gridlock."""
        self.day = min(self._parting, self.periods - 1)
        """The day that the pictures show: the first on which the arms differ, or anything is done to people."""

    def method_of(self, measure: str) -> str:
        """The method that leads for a measure. Any others are only compared with it."""
        return self._methods.get(measure, self.method)

    def leading(self, table: str) -> pl.DataFrame:
        """A table's rows by each measure's leading method."""
        leads = pl.col("measure").replace_strict(self._methods, default=self.method, return_dtype=pl.String)
        return self.tables[table].filter(pl.col("method") == leads)

    def one(self, table: str, measure: str, **keys: str | int) -> Row | None:
        """One row. By default it is the mean for everyone in the first arm, on the shown day, by the leading method."""
        method = self.method_of(measure)
        usual = {"subgroup": "all", "option": "mean", "arm": self.arm, "method": method, "time": self.day}
        rows = self.tables[table]
        rows = rows.filter(
            measure=measure, **{name: value for name, value in (usual | keys).items() if name in rows.columns}
        )
        return rows.row(0, named=True) if rows.height else None

    def name(self, measure: str, option: str = "mean") -> str:
        return measure_label(self.study, measure, option)

    def is_own(self, measure: str) -> bool:
        """Whether a measure's name comes from the study or from the user's worlds."""
        return measure not in (*self._built_in, *EMOTIONS)

    def when(self, second: int) -> datetime:
        return moment(self.study.start, second)

    def date(self, period: int) -> str:
        """A day or a month in words. A world may name holidays, under `holidays` in its part of run.json."""
        begins = self.calendar.begins(period)
        date, hours = self.when(begins), (self.calendar.end - begins) / HOUR
        if self.calendar.monthly:
            return f"{date:%B %Y}"
        words = f"{date:%A} {date.day} {date:%B %Y}"
        for world in self.study.all_worlds.blocks:
            if (holidays := self.about[world].get("holidays")) and holidays[period]:
                words += f" ({holidays[period]})"
        return f"{words}, for {hours:.3g} h" if hours < 24 else words

    @cached_property
    def outcomes(self) -> list[tuple[str, str]]:
        """Each measure and option that is ever more than nothing, the user's own first."""
        rows = self.leading("estimates").filter(pl.col("estimate").abs() >= 0.005, subgroup="all")
        found = rows.select("measure", "option").unique(maintain_order=True).rows()
        order = [*self._built_in, *EMOTIONS]
        return sorted(found, key=lambda outcome: order.index(outcome[0]) if outcome[0] in order else -1)

    @property
    def compared_days(self) -> list[int]:
        """The days that a report tabulates: the first on which the arms can differ, and the last."""
        return sorted({self.day if any(step.arms for step, _ in self.changes) else self.periods - 1, self.periods - 1})

    @property
    def _parting(self) -> int:
        times = [time for step, time in self.changes if step.arms] or [time for _, time in self.changes]
        return self.calendar.period_of(times[0]) if times else 0

    @property
    def headline(self) -> str:
        last = self.periods - 1
        found = [
            f"{self.name(*outcome).lower()} {amount(self.one('estimates', outcome[0], time=last))}"
            for outcome in self.outcomes[:_QUOTED]
        ]
        return f"{self.date(last)}, on average: {listing(found) or 'nothing was measured'}."

    @property
    def quoted_methods(self) -> list[str]:
        """The methods behind the headline."""
        return list(dict.fromkeys(self.method_of(measure) for measure, _ in self.outcomes[:_QUOTED])) or [self.method]

    @property
    def compared_outcome(self) -> tuple[str, int]:
        """The measure and the day on which the arms are compared in a sentence."""
        return self.outcomes[0][0], self.compared_days[-1]

    @property
    def findings(self) -> list[str]:
        """The sentences that follow the headline: one for each arm, unless the study lists its own measures."""
        if not self.outcomes or self.study.measures:
            return []
        (measure, day), sentences = self.compared_outcome, []
        when = "" if day == self.day else f"by {self.date(day)}, "
        for arm in self.study.arms[1:]:
            effect, usual = self.one("effects", measure, arm=arm, time=day), self.one("estimates", measure, time=day)
            change = f"{self.name(measure).lower()} moves by {amount(effect, True)}"
            if effect and usual and usual["estimate"]:
                change += f", or {effect['estimate'] / usual['estimate']:+z.0%}".replace("-", "−")
            sentences.append(f"In the {arm} arm, {when}{change}.")
        return sentences

    @property
    def claims(self) -> str:
        return "; ".join(self.leading("validity")["claim"].unique(maintain_order=True))

    @property
    def summary(self) -> str:
        """A paragraph for a terminal."""
        opening = f"{self.title} ({', '.join(self.quoted_methods)}):"
        return " ".join([opening, self.headline, *self.findings, f"Claim: {self.claims}.", *self.warnings])

    @property
    def warnings(self) -> list[str]:
        unread = [
            f"With no model, this step changes nothing. {self.study.steps[number].summary}."
            for number in self.about.get("unread_steps", ())
        ]
        if not any(step.text for step, _ in self.changes):
            return unread
        if self.method == BASELINE:
            return ["No model read the messages or the weather, so the baseline cannot say what they do.", *unread]
        return [
            "Responses to texts and weather are sized by real days and real experiments elsewhere. That calibrates "
            "them, and does not validate them here."
            if any("draws" in own for own in self.run.about.get("parameters", {}).values())
            else "The response to a text or to weather is unvalidated, and its interval covers simulation noise only. "
            "With four or more `replicates`, it covers the doubt about its size too."
        ]

    @property
    def breakdowns(self) -> list[str]:
        return [
            f"Gridlock: in the {arm} arm, traffic did not clear on {listing([self.date(day) for day in days])}. No "
            "estimate rests on such a day. The tables `gridlocks` and `links` show how much and where."
            for arm, days in self.broken.items()
        ]
