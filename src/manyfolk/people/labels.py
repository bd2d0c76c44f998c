"""Finds which of one source's labels mean the same as another's."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.people.states import state_codes
from manyfolk.people.vocabulary import attribute_named, standard_levels

Range = tuple[float, float]

_AMOUNT = r"[$€£]?(\d+(?:\.\d+)?)(k?)"
_UNDER, _OVER = r"(under|lessthan|below|<)[$€£]?\d", r"(over|morethan|above|>)[$€£]?\d"
"""Patterns for bands that exclude their own edge, such as "Under 30" and "Over 65"."""


def plain(label: object) -> str:
    """A label or a column's name without its case and spacing. Signs stay: "A+" is not "A-"."""
    text = unicodedata.normalize("NFKC", str(label)).casefold()
    text = re.sub(r"[\s_'’]", "", text).replace("–", "-").replace("—", "-")
    return re.sub(r"(?<=[^\W\d])-(?=[^\W\d])|(?<=\d)\.0+$", "", text)


def same_name(name: str, names: Iterable[str]) -> str | None:
    """The entry of `names` that is `name` apart from case and spacing, or None."""
    alike = [other for other in names if plain(other) == plain(name)]
    return name if name in alike else next(iter(alike), None)


def is_total(label: str) -> bool:
    """Whether a row with this label only adds up others."""
    return plain(label).removesuffix(":") in ("total", "totals", "grandtotal")


def as_range(label: str) -> Range | None:
    """The ends of a band such as "18-29", "Under $30k" or "$150,000 or more". A number is a band of no width."""
    text = re.sub(r",(?=\d{3})|^aged?|(years?|yrs?\.?)(old|ofage)?|:$", "", plain(label))
    amounts = [float(digits) * (1000 if thousands else 1) for digits, thousands in re.findall(_AMOUNT, text)]
    shape = re.sub(_AMOUNT, "#", text)
    if shape in ("#", "#-#", "#to#", "#and#"):
        return amounts[0], amounts[-1]
    if re.fullmatch(r"(under|lessthan|below|upto|<=?|≤)#|#(or|and)(less|under|younger)", shape):
        return 0, amounts[0]
    if re.fullmatch(r"(over|morethan|above|>=?|≥)#|#(\+|plus|(or|and)(more|over|older|above|up))", shape):
        return amounts[0], math.inf
    return None


def _band_holding(label: str, bands: dict[int, Range], levels: Sequence[str]) -> int:
    """The index of the band that holds a label's number or range, or -1."""
    if not bands or (ends := as_range(label)) is None:
        return -1
    least, most = ends[0], math.floor(min(ends[1], 1e18))
    if least < most and most % 1000 == 0 and most < 1e18:
        most -= 1  # "$60k-100k" lies within "$30,000 to $99,999".
    ranks = {
        # A value on a shared edge starts the higher band, unless that is "Over 65", which may yet be meant as 65+.
        index: (low < least or not re.search(_OVER, plain(levels[index])), low)
        for index, (low, high) in bands.items()
        if low <= least and most <= high and (least < high or not re.search(_UNDER, plain(levels[index])))
    }
    return max(ranks, key=ranks.__getitem__, default=-1)


def _standard_levels(attribute: str | None, labels: Sequence[str], column: str) -> dict[str, frozenset[str]]:
    if attribute == "state":
        return {label: frozenset([code] if code else []) for label, code in state_codes(labels, column).items()}
    return {label: standard_levels(attribute, label) for label in labels}


def match_levels(values: pl.Series, levels: Sequence[str], column: str) -> Ints:
    """For each value, the index of the level that it falls in, or -1. The column's name says what they are about."""
    attribute = attribute_named(column)
    labels = values.cast(pl.String)
    distinct = labels.drop_nulls().unique().to_list()
    exact = {level: index for index, level in enumerate(levels)}
    spelled = {plain(level): index for index, level in enumerate(levels)}
    standards = _standard_levels(attribute, levels, column)
    standard_of = _standard_levels(attribute, distinct, values.name)
    ranges = {index: ends for index, level in enumerate(levels) if (ends := as_range(level))}
    bands = {index: ends for index, ends in ranges.items() if ends[0] < ends[1] or "year" in levels[index]}
    if attribute == "state" or (values.dtype.is_numeric() and attribute == "income" and not (values >= 100).any()):
        bands = {}  # These are codes, and not amounts.

    def match(label: str) -> int:
        if label in exact:
            return exact[label]
        if plain(label) in spelled:
            return spelled[plain(label)]
        standard = standard_of[label]
        holders = [level for level in levels if standard <= standards[level]] if standard else []
        if len(holders) == 1:
            # Two labels that both fall under the standard level "Other" need not mean the same.
            return exact[holders[0]] if standards[holders[0]] != {"Other"} or "other" in plain(holders[0]) else -1
        return _band_holding(label, bands, levels)

    indices = {label: match(label) for label in distinct}
    return np.asarray(labels.replace_strict(indices, default=-1, return_dtype=pl.Int64).fill_null(-1))


def quoted(labels: Iterable[object], most: int = 4) -> str:
    """The first few labels in quotes, for a message."""
    shown = [repr(str(label)) for label in labels]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")
