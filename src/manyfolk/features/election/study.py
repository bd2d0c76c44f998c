"""The key that an election adds to a study. An election is a survey with two questions of its own."""

from typing import cast

from pydantic import ValidationInfo, field_validator

from manyfolk.core.settings import Mistake
from manyfolk.engine.settings.steps import Step
from manyfolk.features.election.ballot import BALLOT_WORDS, TURNOUT_OPTIONS
from manyfolk.features.election.settings import COLLEGE_YEARS, TURNOUT, VOTE, ElectionSettings
from manyfolk.features.election.steps import check_election, with_turnout
from manyfolk.features.election.timeline import ElectionScript, ElectionStep
from manyfolk.features.survey.questions import QuestionSettings
from manyfolk.features.survey.script import Script
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.us_summaries import SURVEY_YEAR


class ElectionStudy(SurveyStudy):
    """A study that may hold an election."""

    election: ElectionSettings | None = None
    """A race to vote in."""

    @property
    def election_steps(self) -> tuple[ElectionStep, ...]:
        return self.steps_with(ElectionStep)

    def wants_raw(self, question: str) -> bool:
        """Raw votes count by raw turnout, so the two go together."""
        together = (TURNOUT, VOTE) if self.election and question in (TURNOUT, VOTE) else (question,)
        return any(map(super().wants_raw, together))

    def built_in_questions(self) -> dict[str, QuestionSettings]:
        return super().built_in_questions() | (_questions(self.election) if self.election else {})

    def script(self) -> Script:
        return self.election_script() if self.election else super().script()

    def election_script(self) -> ElectionScript:
        assert self.election
        return ElectionScript(self.election, self.election_steps, self.asked, self.factors, self.seed)

    def with_default_steps(self, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        steps = super().with_default_steps(steps)
        return tuple(with_turnout(cast(ElectionStep, step)) for step in steps) if self.election else steps

    def check(self) -> None:
        if self.election and self.lives:
            message = "An election cannot be held in a world. Ask for the vote as an ordinary question."
            raise Mistake(message, "election")
        check_election(self.election, self.questions, self.election_steps, self.arms)
        super().check()

    @field_validator("people")
    @classmethod
    def _from_before_the_election(cls, people: PeopleSettings, info: ValidationInfo) -> PeopleSettings:
        """The people of a past election are drawn from data that were gathered before it."""
        election = info.data.get("election")
        dated = election and (election.college or election.year in range(COLLEGE_YEARS[0], SURVEY_YEAR + 1))
        if election and dated and people.is_us_adults and not people.year:
            return people.model_copy(update={"year": election.year})
        return people


def _questions(election: ElectionSettings) -> dict[str, QuestionSettings]:
    return {
        name: QuestionSettings(
            text=BALLOT_WORDS[name][0],
            paraphrases=BALLOT_WORDS[name][1:],
            options=options,
            needs="mean" if election.rule == "plurality" else "subgroups",
        )
        for name, options in ((TURNOUT, TURNOUT_OPTIONS), (VOTE, tuple(election.candidates)))
    }
