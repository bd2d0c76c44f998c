"""The survey's section of the report."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from markupsafe import Markup

from manyfolk.display.chart import Chart
from manyfolk.display.rendering import render
from manyfolk.display.section import Place, Section
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.survey.report.charts import effect_charts, method_charts
from manyfolk.features.survey.report.findings import findings_of
from manyfolk.features.survey.report.open_answers import OpenAnswers
from manyfolk.features.survey.report.questions import QuestionFindings, by_question
from manyfolk.features.survey.study import SurveyStudy


class SurveySection(Section):
    """A card for each question, with its answers first, and then the charts of effects and of every method."""

    place = Place.LAST
    kind = "survey"

    def __init__(self, run: FinishedRun, study: SurveyStudy) -> None:
        super().__init__()
        self._run, self._study = run, study
        # The rows of a scale get no cards of their own.
        rows = tuple(f"{measure.scale}." for measure in study.survey_measures.values() if measure.scale)
        self._findings = [found for found in findings_of(run.folder, study) if not found.item.measure.startswith(rows)]

    def summary(self) -> list[str]:
        return [finding.summary for finding in self._findings]

    def contents(self) -> list[tuple[str, str]]:
        return [(own.anchor, own.question.text) for own in self._asked]

    def cards(self) -> Markup:
        return self._render("cards.html", asked=self._asked)

    def details(self) -> Markup:
        return self._render("details.html", effect_charts=effect_charts, method_charts=method_charts)

    def charts(self) -> Iterable[Chart]:
        return [chart for own in self._findings if own.estimated and own.has_effects for chart in effect_charts(own)]

    def methods(self) -> Markup:
        return self._render("methods.html")

    @cached_property
    def _asked(self) -> list[QuestionFindings | OpenAnswers]:
        """The study's own questions, in the order in which they were asked."""
        closed = {(own.name, own.first.time): own for own in by_question(self._findings)}
        tables = [self._run.table(name) for name in ("texts", "human_texts", "themes")]
        found: list[QuestionFindings | OpenAnswers] = []
        for place, own in enumerate(self._study.script().schedule):
            if (own.name, own.time) in closed:
                found.append(closed[own.name, own.time])
            elif own.question.type == "text":
                rows = (table.filter(measure=own.name, time=own.time) for table in tables)
                found.append(OpenAnswers(own, f"open-{place + 1}", *rows))
        return found

    def _render(self, template: str, **values: Any) -> Markup:
        values |= {"findings": self._findings, "study": self._study, "about": self._run.about}
        return render(__package__, template, **values)
