"""The section of the report that every study with worlds gets: all its measures, and what was done to people."""

from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from manyfolk.display.chart import Chart
from manyfolk.display.lines import over_time
from manyfolk.display.rendering import render
from manyfolk.display.section import Place, Section
from manyfolk.engine.results.worlds import WorldResults


class WorldsSection(Section):
    """Every measure of the worlds. It also has their card, unless a feature's section speaks for them."""

    place = Place.ALL_WORLDS
    kind = "world"

    def __init__(self, results: WorldResults, has_card: bool) -> None:
        super().__init__()
        self._results, self._has_card = results, has_card

    def summary(self) -> list[str]:
        return [self._results.summary] if self._has_card else []

    def cards(self) -> Markup:
        return self._render("cards.html") if self._has_card else Markup()

    def details(self) -> Markup:
        return self._render("details.html", charts=self._over_time())

    def methods(self) -> Markup:
        return self._render("methods.html")

    def _over_time(self) -> Iterator[Chart]:
        """Charts of the study's own measures and of the worlds' main ones. Those that it lists are drawn elsewhere."""
        results, study = self._results, self._results.study
        charted = {name for block in study.all_worlds.blocks.values() for name in block.charted}
        if results.periods == 1:
            return
        for measure, option in results.outcomes:
            if (measure in charted or results.is_own(measure)) and measure not in study.measures:
                rows = results.leading("estimates").filter(measure=measure, option=option, subgroup="all")
                yield Chart(results.name(measure, option), "", over_time(study.arms, rows, results.calendar))

    def _render(self, template: str, **values: Any) -> Markup:
        results = self._results
        values |= {"results": results, "study": results.study, "about": results.run.about}
        return render(__package__, f"worlds/{template}", **values)
