"""Reads a number with its unit, as a study gives a parameter's value."""

import math
import re

from manyfolk.core.clock import DAY, HOUR

SHARE = "share"
"""The unit of a number from 0 to 1, which may be written in per cent."""
SECONDS_IN = {
    "seconds": 1,
    "minutes": 60,
    "hours": HOUR,
    "days": DAY,
    "weeks": 7 * DAY,
    "months": 365.25 / 12 * DAY,
    "years": 365.25 * DAY,
}
_TIME_UNITS = {word: unit for unit in SECONDS_IN for word in (unit, unit[:-1])} | {"min": "minutes", "h": "hours"}
_AMOUNT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(.*)")


def read_amount(text: str, unit: str) -> float:
    """The number that the text gives in this unit. Raises `ValueError`, with advice, if it gives none."""
    found = _AMOUNT.fullmatch(" ".join(text.replace("−", "-").casefold().split()))
    number, written = (float(found[1]), found[2]) if found else (math.nan, "")
    if not math.isfinite(number) or written.startswith(","):
        raise ValueError(f"{text!r} is not a number. Write one in digits, as in {write_amount(0.5, unit)}.")
    if unit in SECONDS_IN:
        if written not in _TIME_UNITS:
            example = write_amount(number, unit)
            raise ValueError(f"{text!r} is not a length of time. Give one number and its unit, such as {example}.")
        given = _TIME_UNITS[written]
        return number if given == unit else number * SECONDS_IN[given] / SECONDS_IN[unit]
    if written == "%" and unit == SHARE:
        return number / 100
    if written not in ("", unit.casefold()):
        takes = f"This parameter's unit is {unit!r}" if unit else "This parameter has no unit"
        raise ValueError(f"{text!r} is in the wrong unit. {takes}. Write the number alone.")
    return number


def write_amount(number: float, unit: str) -> str:
    """The number as a study would give it: alone, unless it is a length of time."""
    if unit not in SECONDS_IN:
        return f"{number:g}"
    return f"{number:g} {unit[:-1] if number == 1 else unit}"
