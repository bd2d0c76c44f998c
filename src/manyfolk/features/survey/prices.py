"""Tells when a factor's levels are prices."""

import re
from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats

_MONEY = re.compile(r"(?i)[$€£¥₹]|\b(dollars?|euros?|pounds?|usd|eur|gbp)\b")
_AMOUNT = re.compile(r"\d+(?:[.,]\d+)*")
_NAMED = re.compile(r"(?i)(?<![a-z])(price|cost|fee|fare)")
_OF_A_PERSON = re.compile(r"(?i)income|salary|wage|pay|earn")


def prices_of(factor: str, levels: Sequence[str]) -> Floats | None:
    """Each level's price, if the levels are amounts of money in like words, or the factor is named as a price."""
    paid = [level for level in levels if level.casefold() != "free"]
    if any(len(_AMOUNT.findall(level)) != 1 for level in paid) or len({_AMOUNT.sub("", own) for own in paid}) != 1:
        return None
    if not (_NAMED.search(factor) or (_MONEY.search(paid[0]) and not _OF_A_PERSON.search(factor))):
        return None
    prices = np.array([_amount(found[0]) if (found := _AMOUNT.search(level)) else 0.0 for level in levels])
    return prices if len(set(prices)) == len(prices) else None


def _amount(digits: str) -> float:
    """A mark before exactly three digits parts thousands, unless it is a lone point. Any other is the decimal mark."""
    *whole, last = re.split("[.,]", digits)
    if whole and (len(last) != 3 or ("," not in digits and len(whole) == 1)):
        return float(f"{''.join(whole)}.{last}")
    return float("".join([*whole, last]))
