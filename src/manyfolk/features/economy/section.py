"""The economy's section of the report."""

from collections.abc import Iterable

from markupsafe import Markup

from manyfolk.display.chart import Chart
from manyfolk.display.rendering import render
from manyfolk.display.section import Section
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.features.economy.charts import compare_with_us, series_charts


class EconomySection(Section):
    """The economy's series over time, and its Okun and Phillips relations beside the US's."""

    kind = "economy"

    def __init__(self, results: WorldResults) -> None:
        super().__init__()
        self._results = results

    def charts(self) -> Iterable[Chart]:
        return series_charts(self._results)

    def details(self) -> Markup:
        relations = list(compare_with_us(self._results))
        return render(__package__, "details.html", results=self._results, charts=self.charts(), relations=relations)

    def methods(self) -> Markup:
        return render(__package__, "methods.html", about=self._results.run.about)
