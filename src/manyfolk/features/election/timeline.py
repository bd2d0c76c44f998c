"""An election's place in a study's timeline: its steps, and how they change what people are told and asked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Annotated

from pydantic import Field

from manyfolk.core.arrays import Flags
from manyfolk.core.settings import Mistake
from manyfolk.engine.settings.steps import Step
from manyfolk.engine.settings.worlds import WorldsSettings
from manyfolk.features.election.ballot import ABSTAINED, Ballot
from manyfolk.features.election.settings import TURNOUT, VOTE, Candidates, ElectionSettings, Points
from manyfolk.features.survey.factors import Factors
from manyfolk.features.survey.keys import SurveyStep
from manyfolk.features.survey.questions import QuestionSettings
from manyfolk.features.survey.script import ScheduledQuestion, Script
from manyfolk.predictors.question import Question
from manyfolk.stats.items import Item


class ElectionStep(SurveyStep):
    """A step that may change the ballot or the turnout."""

    ACTIONS = ("candidates", "turnout")

    candidates: Candidates = Field(default_factory=dict)
    """Candidates who take others' places on the ballot, or get a new description, written as in `election`."""
    turnout: Annotated[Points, Field(gt=-100, lt=100)] | None = None
    """A change in turnout, in points."""

    def check(self) -> None:
        super().check()
        if self.candidates and self.who:
            raise Mistake("Everyone gets the same ballot. Use `tell` for what only some of them hear.", "who")


class ElectionScript(Script):
    """The script of a study with an election. A change of ballot is a message that only the ballot shows."""

    def __init__(
        self,
        election: ElectionSettings,
        steps: Sequence[ElectionStep],
        questions: Mapping[str, QuestionSettings],
        factors: Factors,
        seed: int,
    ) -> None:
        self._ballot = Ballot.of(election)
        self._changes = {number: step.candidates for number, step in enumerate(steps) if step.candidates}
        self._ballots = [self._ballot, *map(self._ballot.changed, self._changes.values())]
        super().__init__(steps, questions, factors, seed, WorldsSettings(), {})

    def ballot(self, heard: Iterable[bool]) -> Ballot:
        """The ballot of someone who has heard these of the messages."""
        changes = [self._changes.get(number, {}) for number, told in zip(self.tells, heard, strict=True) if told]
        return reduce(Ballot.changed, changes, self._ballot)

    def ballot_in(self, arm: str) -> Ballot:
        return self.ballot(step.happens_in(arm) for step in self.tells.values())

    def spoken(self, item: Item, arm: str) -> list[str | None]:
        return [*self.ballot_in(arm).names, ABSTAINED] if item.measure == VOTE else super().spoken(item, arm)

    def question(self, scheduled: ScheduledQuestion, item: Item, heard: Flags) -> Question:
        if scheduled.delegated:
            return self.ballot(heard).question(item.measure, self.situation(scheduled, heard))
        return super().question(scheduled, item, heard)

    def remembered_as(self, scheduled: ScheduledQuestion, item: Item, heard: Flags) -> str:
        """A vote is remembered with the ballot on which it was cast."""
        if item.measure == VOTE:
            return self.question(scheduled, item, heard).wordings[0]
        return super().remembered_as(scheduled, item, heard)

    def _is_message(self, number: int, step: Step) -> bool:
        return number in self._changes or super()._is_message(number, step)

    def _completed(self, scheduled: ScheduledQuestion) -> ScheduledQuestion:
        if scheduled.name not in (TURNOUT, VOTE):
            return scheduled
        return replace(scheduled, delegated=True, only_if=TURNOUT if scheduled.name == VOTE else None)

    def _as_told(self, text: str) -> str:
        """In a blind election, a text loses the name of anyone who stands in any arm."""
        return reduce(lambda told, ballot: ballot.as_told(told), self._ballots, text)

    def _as_recalled(self, item: Item) -> Item:
        """A vote is recalled by the candidate's name, in whichever arm."""
        arms = ["", *(arm for step in self.tells.values() for arm in step.arms)]
        names = [name for arm in arms for name in self.spoken(item, arm) if name]
        return replace(item, options=tuple(dict.fromkeys(names)))
