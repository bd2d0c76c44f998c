"""The parameters of a discussion."""

from dataclasses import dataclass

from manyfolk.core.parameters import parameter
from manyfolk.core.units import SHARE


@dataclass(frozen=True)
class DiscussionParameters:
    """How far talk moves its hearers."""

    remark_weight: float = parameter(
        0.5,
        SHARE,
        (0.1, 1),
        "One remark among many has this share of the effect that it would have alone, in an experiment.",
        carries=("discuss",),
    )
    remark_importance: float = parameter(
        0.3, SHARE, (0.1, 0.6), "The importance of the remark that someone in a world remembers of a discussion."
    )
