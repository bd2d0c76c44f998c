"""The table of methods: which exist, which leads, and what a reader is told of each."""

from collections.abc import Container, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """One way of making an estimate."""

    rank: int
    """Of the methods that a measure has, the one with the lowest rank leads."""
    uses_humans: bool
    """Whether the method is fitted to the study's own humans, where there are any."""
    label: str
    description: str
    colour: str
    symbol: str
    """The shape of the method's marks in charts, by Plotly's name."""
    interval_colour: str | None = None
    """A paler colour for intervals that are so wide that they would drown the others."""


RAW, CORRECTED, ANCHORED, BASELINE = "raw", "corrected", "anchored", "baseline"
HUMAN = "human"
"""The label of real people's figures, which stand in the same tables as the methods' estimates."""
METHODS = {
    RAW: Method(
        rank=2,
        uses_humans=False,
        label="Raw model",
        description="The language model's answers as they are. Its interval covers wording, order and surrogate error. "
        "Where it leads, it also covers the error that uncalibrated models make.",
        colour="#D55E00",
        symbol="triangle-up",
        interval_colour="#EDBB94",
    ),
    CORRECTED: Method(
        rank=1,
        uses_humans=False,
        label="Corrected model",
        description="The model's reading of the question, calibrated on other questions whose answers are known. Its "
        "interval covers the error that the calibration made on surveys that it had not seen.",
        colour="#009E73",
        symbol="hexagon",
        interval_colour="#8CD3C0",
    ),
    ANCHORED: Method(
        rank=0,
        uses_humans=True,
        label="Anchored",
        description="The humans, with the model's prediction as the prior, and its response to any messages.",
        colour="#0072B2",
        symbol="circle",
    ),
    BASELINE: Method(
        rank=3,
        uses_humans=True,
        label="Baseline",
        description="The same humans with no model. The gain is how much smaller a method's subgroup error is than "
        "this one's.",
        colour="#8A929C",
        symbol="square",
    ),
}
"""Every method, in the order in which tables and charts show them."""
LEADING = tuple(sorted(METHODS, key=lambda name: METHODS[name].rank))


def leading_method(methods: Container[str]) -> str:
    """The method, among those that a measure has, from which people draw their answers and which a report quotes."""
    return next(method for method in LEADING if method in methods)


def weakest_method(methods: Iterable[str], default: str) -> str:
    """The method with the least human data behind it, which names whatever is computed from all of them."""
    return max(methods, key=LEADING.index, default=default)


def method_of(*, model: bool, humans: bool) -> str:
    """The name of an estimate's method. `humans` says whether human data set the level of that very measure."""
    if not model:
        return BASELINE
    return ANCHORED if humans else RAW
