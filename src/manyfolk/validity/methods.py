"""The rule that names the method behind an estimate, and the order in which methods lead."""

from collections.abc import Container

LEADING = ("anchored", "corrected", "raw", "baseline")
"""Of the methods that a measure has, the earliest here leads."""


def leading_method(methods: Container[str]) -> str:
    """The method, among those that a measure has, from which people draw their answers and which a report quotes."""
    return next(method for method in LEADING if method in methods)


def method_of(*, model: bool, humans: bool, calibrated: bool = False) -> str:
    """The name of an estimate's method. `humans` says whether human data set the level of that very measure."""
    if not model:
        return "baseline"
    if humans:
        return "anchored"
    if calibrated:
        return "corrected"
    return "raw"
