"""The parameters of a survey."""

from dataclasses import dataclass

from manyfolk.core.parameters import parameter


@dataclass(frozen=True)
class SurveyParameters:
    """The parameters that say how stable people's answers are from one asking to the next."""

    retest_correlation: float = parameter(
        0.85,
        "correlation",
        (0.6, 0.95),
        "The correlation of the trait behind an answer, between two occasions. By default, 82% repeat an evenly split "
        "yes or no.",
        possible=(0, 1),
        by_arm=False,
    )
