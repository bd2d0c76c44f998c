"""Carries out the social world's part of the timeline: the study's own posts."""

import numpy as np

from manyfolk.core.arrays import Flags
from manyfolk.core.errors import InputError
from manyfolk.engine.simulation.life import Life
from manyfolk.engine.simulation.setup import WorldInputs
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.features.social.keys import SocialStep
from manyfolk.features.social.settings import NAME
from manyfolk.features.social.social import Social


class SocialSteps(StepHandler):
    """Has people post the study's stories, and checks the steps that change the feed."""

    def __init__(self, inputs: WorldInputs, social: Social) -> None:
        self._study, self._has_own_worlds, self._social = inputs.study, inputs.has_own_worlds, social
        self._steps = inputs.study.steps_with(SocialStep)

    def check(self, life: Life, number: int, chosen: Flags) -> None:
        ranking = self._steps[number].policy_changes.get(NAME, {}).get("ranking")
        if ranking in ("likeness", "difference") and not (self._study.topics or self._has_own_worlds):
            raise InputError(
                "This ranks posts by their stance on a topic, and the study has none. Add `topics`.",
                ("timeline", number, "policy", NAME, "ranking"),
            )

    def carry_out(self, life: Life, number: int, chosen: Flags) -> None:
        if story := self._steps[number].post:
            self._social.post(life, np.flatnonzero(chosen), story)

    def reached(self, life: Life, number: int) -> Flags | None:
        story = self._steps[number].post
        return self._social.know_of(life, story) if story else None

    def needs_a_model(self, number: int) -> bool:
        """Only a model flags messages, so a step that changes nothing but the supervisor needs one."""
        changes = self._steps[number].policy_changes
        return list(changes) == [NAME] and list(changes[NAME]) == ["supervisor"]
