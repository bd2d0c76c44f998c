"""The social world's section of the report."""

from collections.abc import Iterator

from markupsafe import Markup

from manyfolk.display.chart import Chart
from manyfolk.display.lines import over_time
from manyfolk.display.rendering import render
from manyfolk.display.section import Section
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.results.worlds import WorldResults
from manyfolk.features.social.keys import stories_of
from manyfolk.features.social.settings import NAME, SocialSettings


class SocialSection(Section):
    """The shape of the network, and what was said in it."""

    kind = "social network"

    def __init__(self, run: FinishedRun, settings: SocialSettings) -> None:
        super().__init__()
        self._run, self._settings = run, settings

    def charts(self) -> Iterator[Chart]:
        """The reach of the study's posts, unless it is one of the study's measures, which have charts of their own."""
        study = self._run.study
        if not stories_of(study) or "reach" in study.measures:
            return
        worlds = WorldResults(self._run)
        rows = worlds.leading("estimates").filter(measure="reach", subgroup="all")
        if rows["time"].n_unique() > 1:
            yield Chart(worlds.name("reach"), "", over_time(study.arms, rows, worlds.calendar))

    def details(self) -> Markup:
        run = self._run
        said = run.table("words").filter(arm=run.study.arms[-1], replicate=0)
        return render(__package__, "details.html", about=run.about, network=run.about["living"][NAME], said=said)

    def methods(self) -> Markup:
        return render(__package__, "methods.html", about=self._run.about, settings=self._settings)
