"""The social world's section of the report."""

from markupsafe import Markup

from manyfolk.display.rendering import render
from manyfolk.display.section import Section
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.social.settings import NAME, SocialSettings


class SocialSection(Section):
    """The shape of the network, and what was said in it."""

    kind = "social network"

    def __init__(self, run: FinishedRun, settings: SocialSettings) -> None:
        super().__init__()
        self._run, self._settings = run, settings

    def details(self) -> Markup:
        run = self._run
        said = run.table("words").filter(arm=run.study.arms[-1], replicate=0)
        return render(__package__, "details.html", about=run.about, network=run.about["living"][NAME], said=said)

    def methods(self) -> Markup:
        return render(__package__, "methods.html", about=self._run.about, settings=self._settings)
