"""The election's section of the report."""

from typing import Any

from markupsafe import Markup

from manyfolk.display.rendering import render
from manyfolk.display.section import Place, Section
from manyfolk.features.election.report.charts import ElectionCharts
from manyfolk.features.election.report.results import ElectionResults


class ElectionSection(Section):
    """The forecast's card, its maps and charts, and how it was made."""

    place = Place.FIRST
    kind = "election"

    def __init__(self, results: ElectionResults) -> None:
        super().__init__()
        self._results = results

    def summary(self) -> list[str]:
        return [self._results.summary]

    def cards(self) -> Markup:
        return self._render("cards.html")

    def details(self) -> Markup:
        return self._render("details.html", pictures=ElectionCharts)

    def methods(self) -> Markup:
        return self._render("methods.html")

    def _render(self, template: str, **values: Any) -> Markup:
        results = self._results
        return render(__package__, template, results=results, study=results.study, about=results.run.about, **values)
