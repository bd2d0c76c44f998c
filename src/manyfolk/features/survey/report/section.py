"""The survey's section of the report."""

from typing import Any

from markupsafe import Markup

from manyfolk.display.rendering import render
from manyfolk.display.section import Place, Section
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.survey.report.charts import finding_charts
from manyfolk.features.survey.report.findings import findings_of
from manyfolk.features.survey.study import SurveyStudy


class SurveySection(Section):
    """A card and charts for each closed item, and a sample of the answers in people's own words."""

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

    def cards(self) -> Markup:
        return self._render("cards.html")

    def details(self) -> Markup:
        by_measure = self._run.table("texts").group_by("measure", maintain_order=True)
        texts = {name: rows.to_dicts() for (name,), rows in by_measure}
        return self._render("details.html", charts=finding_charts, texts=texts)

    def methods(self) -> Markup:
        return self._render("methods.html")

    def _render(self, template: str, **values: Any) -> Markup:
        values |= {"findings": self._findings, "study": self._study, "about": self._run.about}
        return render(__package__, template, **values)
