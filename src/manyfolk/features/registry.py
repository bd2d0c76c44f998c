"""The list of features. To add one, add it here: nothing else outside its folder needs to know of it."""

from typing import Any

from manyfolk.engine.feature import Feature
from manyfolk.features.discussion.feature import DiscussionFeature
from manyfolk.features.economy.feature import EconomyFeature
from manyfolk.features.election.feature import ElectionFeature
from manyfolk.features.social.feature import SocialFeature
from manyfolk.features.survey.feature import SurveyFeature
from manyfolk.features.survey.qualtrics.importing import import_survey
from manyfolk.features.town.feature import TownFeature

__all__ = ["FEATURES", "import_survey"]

FEATURES: tuple[type[Feature[Any]], ...] = (
    SurveyFeature,
    ElectionFeature,
    TownFeature,
    SocialFeature,
    EconomyFeature,
    DiscussionFeature,
)
"""A feature comes after any that it builds on. In each step, worlds take their turns in this order."""
