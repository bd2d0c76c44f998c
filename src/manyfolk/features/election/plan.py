"""An election's plan, which builds on the survey's."""

from collections.abc import Sequence
from typing import Any

from manyfolk.core.arrays import Flags
from manyfolk.core.errors import InputError
from manyfolk.engine.feature import Feature
from manyfolk.features.election.inputs import ElectionInputs
from manyfolk.features.election.settings import SMALLEST_POLL, TURNOUT, VOTE
from manyfolk.features.election.study import ElectionStudy
from manyfolk.features.election.timeline import ElectionStep
from manyfolk.features.survey.feature import SurveyFeature
from manyfolk.features.survey.fieldwork import Delegate
from manyfolk.people.attributes import Attribute
from manyfolk.people.conditions import select


class ElectionPlan:
    """An election's inputs, and the people whom each `turnout` step of the timeline selects."""

    def __init__(self, study: ElectionStudy, regions: Attribute | None, earlier: Sequence[Feature[Any]]) -> None:
        """`earlier` are the features that have been prepared, among which is the survey."""
        self._survey_feature = next(feature for feature in earlier if isinstance(feature, SurveyFeature))
        self.study, self.survey = study, self._survey_feature.plan
        self.population, self.people, self.groups = self.survey.population, self.survey.people, self.survey.groups
        self.turnout_steps: list[tuple[ElectionStep, Flags]] = []
        for number, step in enumerate(study.election_steps):
            if step.turnout:
                chosen = select(self.population.table, step.who, ("timeline", number, "who"))
                self.survey.check_audience(chosen, number, step)
                self.turnout_steps.append((step, chosen))
        self.inputs = ElectionInputs(study, self.population, regions, self._undecided_humans)

    def when_the_vote_is_asked(self, hold: Delegate) -> None:
        """Has the survey call `hold` in place of asking for turnout and the vote."""
        self._survey_feature.delegates[VOTE] = hold

    def _undecided_humans(self) -> float:
        """The share of respondents who name no candidate, less those who say that they do not vote."""
        respondents, settings = self.survey.humans, self.study.humans
        assert respondents and settings
        decided, turnout = respondents.by_measure[VOTE], respondents.by_measure.get(TURNOUT)
        if (fitted := settings.anchor or len(decided)) < SMALLEST_POLL:
            message = (
                f"The vote would rest on only {fitted} respondents, and needs {SMALLEST_POLL}. Give more, or a `poll`."
            )
            raise InputError(message, ("humans", "answers", VOTE))
        voters = respondents.respondents - (turnout.answers[:, 1].sum() if turnout else 0)
        return float(1 - len(decided) / max(voters, len(decided)))
