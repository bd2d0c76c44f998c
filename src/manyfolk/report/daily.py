"""What life in a study's worlds came to, in sentences and rows."""

from datetime import datetime
from functools import cached_property
from typing import Any

import polars as pl

from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import HOUR, moment
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.report.dots import STYLES
from manyfolk.report.labels import label
from manyfolk.report.words import amount, duration, listing, percent
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.recorded import recorded_study
from manyfolk.study.schema import StudySettings
from manyfolk.validity.methods import leading_method
from manyfolk.worlds.town.anchors.checks import CHECKED

Row = dict[str, Any]
_CLEARED = " Half of them were there {} after the message, nine in ten after {}, and the last after {}."


class Daily:
    def __init__(self, folder: RunFolder, study: StudySettings) -> None:
        self.folder, self.study, self.about = folder, study, folder.about["living"]
        self.method, self.arm, self.town = self.about["method"], study.arms[0], self.about["town"]
        self.calls = study.worlds.town.calls if study.worlds and study.worlds.town else {}
        self._built_in = [*study.worlds.measures, *study.worlds.series] if study.worlds else []
        own = ~pl.col("measure").is_in([*study.items, *(name for name, new in study.measures.items() if new.is_new)])
        self.tables = {name: folder.table(name, own) for name in ("estimates", "effects", "validity")}
        found = self.tables["estimates"].filter(pl.col("method") != "human").group_by("measure").agg("method")
        self._methods = {measure: leading_method(methods) for measure, methods in found.rows()}
        *times, end = study.times
        self.calendar, self.periods = Calendar(study.start, end, self.about["unit"] == "month"), self.about["periods"]
        self.changes = [(step, time) for step, time in zip(study.steps, times, strict=True) if step.intervenes]
        self.day = min(self._parting, self.periods - 1)
        """The day that the pictures show: the first on which the arms differ, or anything is done to people."""

    def method_of(self, measure: str) -> str:
        """The method that leads for a measure. Any others are those of the town's `compare`."""
        return self._methods.get(measure, self.method)

    def leading(self, table: str) -> pl.DataFrame:
        """A table's rows by each measure's leading method."""
        leads = pl.col("measure").replace_strict(self._methods, default=self.method, return_dtype=pl.String)
        return self.tables[table].filter(pl.col("method") == leads)

    def one(self, table: str, measure: str, **keys: str | int) -> Row | None:
        method = self.method_of(measure)
        usual = {"subgroup": "all", "option": "mean", "arm": self.arm, "method": method, "time": self.day}
        rows = self.tables[table]
        rows = rows.filter(
            measure=measure, **{name: value for name, value in (usual | keys).items() if name in rows.columns}
        )
        return rows.row(0, named=True) if rows.height else None

    def name(self, measure: str, option: str = "mean") -> str:
        return label(self.study, measure, option)

    def is_own(self, measure: str) -> bool:
        """Whether it comes from the study's topics, activities or worlds."""
        return measure in self.calls or measure not in (*self._built_in, *EMOTIONS)

    def when(self, second: int) -> datetime:
        return moment(self.study.start, second)

    def date(self, day: int) -> str:
        holiday = self.town and self.town["holidays"][day]
        date, hours = self.when(self.calendar.begins(day)), (self.calendar.end - self.calendar.begins(day)) / HOUR
        if self.calendar.monthly:
            return f"{date:%B %Y}"
        return (
            f"{date:%A} {date.day} {date:%B %Y}"
            + f" ({holiday})" * bool(holiday)
            + f", for {hours:.3g} h" * (hours < 24)
        )

    @cached_property
    def outcomes(self) -> list[tuple[str, str]]:
        """Each measure and option that is ever more than nothing, the user's own first."""
        rows = self.leading("estimates").filter(pl.col("estimate").abs() >= 0.005, subgroup="all")
        found = rows.select("measure", "option").unique(maintain_order=True).rows()
        order = [*(name for name in self._built_in if name not in self.calls), *EMOTIONS]
        return sorted(found, key=lambda outcome: order.index(outcome[0]) if outcome[0] in order else -1)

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

    @property
    def compared_days(self) -> list[int]:
        """The first on which the arms can differ, and the last."""
        return sorted({self.day if any(step.arms for step, _ in self.changes) else self.periods - 1, self.periods - 1})

    @property
    def _parting(self) -> int:
        times = [time for step, time in self.changes if step.arms] or [time for _, time in self.changes]
        return self.calendar.period_of(times[0]) if times else 0

    @property
    def has_card(self) -> bool:
        """A study that lists its measures has their card, and needs this one only for what it adds."""
        return not self.study.measures or bool(self.checked or self.clearances)

    @property
    def headline(self) -> str:
        if not self.town:
            last = self.periods - 1
            found = [
                f"{self.name(*outcome).lower()} {amount(self.one('estimates', outcome[0], time=last))}"
                for outcome in self.outcomes[:3]
            ]
            return f"{self.date(last)}, on average: {listing(found) or 'nothing was measured'}."
        asleep, working, trips = (
            (self.one("estimates", name) or {}).get("estimate", 0) for name in ("asleep", "working", "trips")
        )
        hours = f"sleep {asleep / 60:.1f} hours, work {working / 60:.1f}"
        return f"On {self.date(self.day)}, people {hours}, and make {trips:.2f} trips."

    @property
    def arm_sentences(self) -> list[str]:
        if not self.outcomes or self.study.measures:
            return []
        measure, day = ("trips", self.compared_days[0]) if self.town else (self.outcomes[0][0], self.compared_days[-1])
        sentences = []
        for arm in self.study.arms[1:]:
            effect, usual = self.one("effects", measure, arm=arm, time=day), self.one("estimates", measure, time=day)
            change = f"{self.name(measure).lower()} moves by {amount(effect, True)}"
            if effect and usual and usual["estimate"]:
                change += f", or {effect['estimate'] / usual['estimate']:+z.0%}".replace("-", "−")
            sentences.append(f"In the {arm} arm, {f'by {self.date(day)}, ' * (day != self.day)}{change}.")
        return sentences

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

    @property
    def claims(self) -> str:
        cards = self.leading("validity")
        scored = self._scored.filter(method=self.method, time=min(self.checked, default=0))
        by_claim = (scored if scored.height else cards).group_by("claim", maintain_order=True).agg("measure").rows()
        return "; ".join(f"{claim} for {listing(measures)}" if scored.height else claim for claim, measures in by_claim)

    @property
    def warnings(self) -> list[str]:
        unread = [
            f"With no model, this step changes nothing. {self.study.steps[number].summary}."
            for number in self.about.get("unread_steps", ())
        ]
        if not any(step.text for step, _ in self.changes):
            return unread
        if self.method == "baseline":
            return ["No model read the messages or the weather, so the baseline cannot say what they do.", *unread]
        return [
            "The size of the response to a message or to weather is unvalidated: it is the model's own, and its "
            "interval covers simulation noise only."
        ]

    @property
    def summary(self) -> str:
        quoted = [] if self.town else [self.method_of(measure) for measure, _ in self.outcomes[:3]]
        parts = [
            f"{'town' if self.town else 'life'} ({', '.join(dict.fromkeys(quoted)) or self.method}):",
            self.headline,
            *self.arm_sentences,
            *self.clearances,
        ]
        return " ".join([*parts, f"Claim: {self.claims}.", *self.warnings])


def daily(folder: RunFolder) -> Daily | None:
    return Daily(folder, recorded_study(folder)) if "living" in folder.about else None
