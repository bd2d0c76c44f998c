"""What a person's factors, recalled answers and states in a world do to the raw model's answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.engine.plan import MOST_GROUP_LEVELS
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.script import DrawnAnswers, ScheduledQuestion
from manyfolk.features.survey.world_states import usual_states
from manyfolk.people.attributes import Attribute
from manyfolk.stats.additive import main_effects
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.terms import levels_of


class SituationEffects:
    """The main effects of a question's columns on the raw logits [row, option] of these people."""

    def __init__(self, plan: SurveyPlan, scheduled: ScheduledQuestion, people: pl.DataFrame, raw: Floats) -> None:
        described = [Attribute.banded(people[name]) for name in plan.population.describe]
        self._described = [attribute for attribute in described if attribute.missing <= MOST_GROUP_LEVELS]
        self._situational = [Attribute(name, levels) for name, levels in scheduled.columns.items()]
        sample = Subgroups([], people).sample(plan.study.seed)
        answered = ~np.isnan(raw[sample.rows, 0])
        rows = sample.rows[answered]
        # Fitted beside the attributes, since earlier answers go with them.
        self._attributes = [*self._described, *self._situational]
        self._effects = main_effects(people[rows], self._attributes, raw[rows], sample.weights[answered])

    def of(self, people: pl.DataFrame, columns: Sequence[str], described: bool = False) -> Floats:
        """[row, option]: the effects of some columns and, if `described`, of the people's attributes too."""
        counted = [own.name in columns if own in self._situational else described for own in self._attributes]
        kept = np.repeat([described, *counted], [1, *(own.missing + 1 for own in self._attributes)])
        return levels_of(people, self._attributes) @ (self._effects * kept[:, None])


def in_ordinary_times(
    plan: SurveyPlan, scheduled: ScheduledQuestion, people: pl.DataFrame, drawn_answers: DrawnAnswers
) -> pl.DataFrame:
    """The people as they were when first asked in a world, in their usual mood and with nothing to remember.

    The calibration speaks for such people, so that whatever happens in the world moves the answers from its level.
    """
    first = next(own for own in plan.script.schedule if own.name == scheduled.name and own.world_states)
    earlier = plan.rows(replace(scheduled, time=first.time, recalled=()), plan.study.arms[0], drawn_answers)
    people = people.with_columns(earlier.select(list(scheduled.world_states)))
    usual = {name: own for name, own in usual_states(scheduled.name).items() if name in scheduled.world_states}
    return people.with_columns(pl.lit(own, pl.Categorical).alias(name) for name, own in usual.items())
