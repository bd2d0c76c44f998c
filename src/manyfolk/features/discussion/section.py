"""The discussions' section of the report."""

from markupsafe import Markup

from manyfolk.display.rendering import render
from manyfolk.display.section import Place, Section
from manyfolk.engine.results.run import FinishedRun
from manyfolk.features.discussion import checks
from manyfolk.features.discussion.keys import DiscussionStudy
from manyfolk.features.discussion.results import DiscussionResults


class DiscussionSection(Section):
    """For each discussion: a card with its checks, and then its themes, its people and its transcripts."""

    kind = "discussion"

    def __init__(self, run: FinishedRun, study: DiscussionStudy) -> None:
        super().__init__()
        self._study = study
        self.place = Place.LAST if study.lives else Place.FIRST
        self._results = [DiscussionResults(run, study, number) for number in study.discussions]

    def summary(self) -> list[str]:
        return [
            " ".join([own.headline, *(f"Check failed: {check.found}" for check in own.checks if check.passed is False)])
            for own in self._results
        ]

    def contents(self) -> list[tuple[str, str]]:
        held = [own for own in self._results if own.talking]
        return [(f"discussion-{place}", f"Discussion: {own.step.discuss[0]}") for place, own in enumerate(held, 1)]

    def cards(self) -> Markup:
        return self._render("cards.html")

    def details(self) -> Markup:
        return self._render("details.html")

    def methods(self) -> Markup:
        return self._render("methods.html")

    def _render(self, template: str) -> Markup:
        return render(__package__, template, discussions=self._results, study=self._study, limits=checks)
