"""What every way of predicting people's answers must offer."""

from typing import Protocol

import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.predictors.question import Question
from manyfolk.stats.subgroups import Subgroups
from manyfolk.stats.uncertain import Uncertain


class Prediction(Protocol):
    """Some people's answers to one question, as a predictor expects them."""

    @property
    def probabilities(self) -> Floats:
        """[person, option]: each answer's probability, with NaN for anyone who could not be predicted."""

    def shares(self, groups: Subgroups, seed: int) -> Uncertain:
        """[subgroup, option]: the mean probabilities, with every error of this prediction."""


class Predictor(Protocol):
    """Takes people and a question, and gives probabilities with their uncertainty."""

    method: str
    """The name that the predictor's estimates carry, which is a key of `METHODS`."""

    def predict(self, people: pl.DataFrame, question: Question, label: str) -> Prediction:
        """Predicts each person's answer.

        `people` has the described attributes and the situation's columns. `label` names the progress bar.
        """
