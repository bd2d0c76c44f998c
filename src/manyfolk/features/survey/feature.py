"""How surveys join manyfolk."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from math import prod
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.display.section import Section
from manyfolk.engine.context import RunContext
from manyfolk.engine.feature import ExpectedPrompts, Feature, LatestAnswers, MeasureCard, StudyText
from manyfolk.engine.plan import Plan
from manyfolk.engine.planning.placeholders import (
    placeholders_in,
    strings_within,
    unfilled,
    unfilled_placeholders,
    without_placeholders,
)
from manyfolk.engine.planning.planner import plan_run
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.setup import WorldInputs
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.features.survey.cost import survey_prompts
from manyfolk.features.survey.exports.banner import write_banner
from manyfolk.features.survey.exports.respondents import write_respondents
from manyfolk.features.survey.factors import factor_and_profile, placeholders, profiles_in
from manyfolk.features.survey.fieldwork import Delegate, Fieldwork
from manyfolk.features.survey.keys import SurveyMeasure, SurveyStep
from manyfolk.features.survey.parameters import SurveyParameters
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.report.section import SurveySection
from manyfolk.features.survey.snapshots import SnapshotHandler
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.features.survey.tables import TABLES
from manyfolk.people.population import Population
from manyfolk.predictors.planner import PromptPlanner

_FILLED_BY_FACTORS = {"text", "paraphrases", "rows"}
_GIVE_LEVELS = "Give its levels, as in `factors: {NAME: [one, two]}`, or write the words without braces."
_BYTES_PER_OPTION = 27
"""The memory for one option of one person in one arm, fitted to the peaks that benchmarks/memory.py measures."""


class SurveyFeature(Feature[SurveyStudy]):
    """The survey, which asks a study's questions and estimates the answers by every method."""

    name = "survey"
    keys = (SurveyStudy, SurveyStep, SurveyMeasure)
    tables = TABLES
    parameter_groups: ClassVar[Mapping[str, Any]] = {"surveys": SurveyParameters()}

    formats = ("banner", "sav", "csv", "dta")

    plan: SurveyPlan
    delegates: dict[str, Delegate]
    """The function that handles each question which a later feature asks itself, by the question's name."""
    fieldwork: Fieldwork

    def is_used(self) -> bool:
        return bool(self.study.asked)

    def texts(self) -> Iterable[StudyText]:
        for name, question in self.study.questions.items():
            for words, key in strings_within(question.model_dump(include=_FILLED_BY_FACTORS), ("questions", name)):
                # `check` sees to those of the text and the rows, since it knows the people's attributes.
                filled = placeholders_in(question.text if "paraphrases" in key[2:] else words)
                yield StudyText(without_placeholders(words, filled.__contains__), key, _GIVE_LEVELS)
            yield StudyText(question.options, ("questions", name, "options"))

    def columns(self) -> Iterable[str]:
        texts = [text for own in self.study.questions.values() for text in (own.text, *own.rows.values())]
        return [*self.study.factors, *(name for text in texts for name in placeholders_in(text))]

    def settings_in(self, arm: str) -> Hashable:
        return tuple(words[arm] for own in self.study.questions.values() for words in own.by_arm.values())

    def described_files(self) -> Iterable[Path]:
        source = self.study.humans.source if self.study.humans else None
        return [source] if isinstance(source, Path) else []

    def other_arm_differences(self) -> str | None:
        return "Only their humans differ." if self.study.humans and self.study.humans.arm else None

    def bytes_per_person(self) -> float:
        options = max((len(item.options) for item in self.study.items.values()), default=0)
        return options * len(self.study.arms) * _BYTES_PER_OPTION

    def check(self, population: Population) -> None:
        for scheduled in self.study.script().schedule:
            for name in [name[1:-1] for name, values in scheduled.pipes.items() if not values]:
                if name not in population.table.columns:
                    raise self._unfilled(name, scheduled.name, population)
        for name, text in unfilled_placeholders(self.study):
            if self._is_factor(name):
                mend = "Factors fill in a question's `text`, `paraphrases` and `rows` only. Put these words there."
                raise unfilled(name, mend, text.key)
        for name, question in self.study.questions.items():
            levels = placeholders([question.text], self.study.factors)
            profiles = profiles_in(levels)
            if profiles and (kinds := prod(len(levels[own]) for own in profiles[0])) < len(profiles):
                message = f"These factors make {kinds} different profiles, and the question shows {len(profiles)}."
                raise InputError(f"{message} Add a level or a factor.", ("questions", name, "text"))

    def step_handler(self, inputs: WorldInputs) -> StepHandler:
        return SnapshotHandler(self.study)

    def prepare(self, plan: Plan, earlier: Sequence[Feature[Any]]) -> None:
        self.plan = SurveyPlan(self.study, plan)
        self.delegates = {}

    def notes(self) -> Iterable[str]:
        return self.plan.humans.notes if self.plan.humans else ()

    def expected_prompts(self, planner: PromptPlanner) -> ExpectedPrompts:
        return survey_prompts(self.plan, planner)

    def before_simulation(self, run: RunContext) -> None:
        self.fieldwork = Fieldwork(self.plan, run, self.delegates)
        self.fieldwork.ask_opening_questions()

    def after_simulation(self, run: RunContext) -> None:
        self.fieldwork.ask_other_questions()

    def amend_card(self, run: RunContext, card: MeasureCard) -> None:
        self.fieldwork.amend_card(card)

    def section(self, run: FinishedRun) -> Section:
        return SurveySection(run, self.study)

    def export(self, run: FinishedRun, kind: str, to: Path) -> list[Path]:
        if kind == "banner":
            return [write_banner(run, self.study, to / "banner.xlsx")]
        return [write_respondents(run, self.study, to / f"respondents.{kind}")]

    def latest_answers(self, run: FinishedRun, in_replicate: pl.Expr) -> Iterable[LatestAnswers]:
        # Everyone has a row for each time that a question is asked, so one person's rows give the times.
        asked = run.table("answers", in_replicate, pl.col("person") == 0)
        for measure, time in asked.group_by("measure", maintain_order=True).agg(pl.max("time")).rows():
            rows = run.table("answers", in_replicate, pl.col("measure") == measure, pl.col("time") == time)
            item = self.study.items[measure]
            yield LatestAnswers(measure, item.wordings[0], item.options, rows["answer"])

    def _unfilled(self, name: str, asked: str, population: Population) -> InputError:
        question = self.study.asked[asked]
        texts = strings_within(question.model_dump(include=_FILLED_BY_FACTORS), ("questions", asked))
        key = next((key for words, key in texts if name in placeholders_in(words)), ("questions", asked))
        if name in self.study.items or name in self.study.asked:
            return unfilled(name, f"{name!r} has not been asked by then. Ask it before {asked!r}.", key)
        near = get_close_matches(name, [*self.study.factors, *self.study.items, *population.table.columns], 1, 0.75)
        return unfilled(name, f"Did you mean {near[0]!r}?" if near else _GIVE_LEVELS.replace("NAME", name), key)

    def _is_factor(self, placeholder: str) -> bool:
        return factor_and_profile(placeholder)[0] in self.study.factors


def survey_plan(study: StudySettings) -> SurveyPlan:
    """The survey's plan of a study, for scoring a method without making a run."""
    return next(feature.plan for feature in plan_run(study).features if isinstance(feature, SurveyFeature))
