"""The axes along which a calibration sets people apart, such as party or age."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
from pydantic import BaseModel

from manyfolk.core.arrays import Floats
from manyfolk.people.align import find_attribute, standard_codes
from manyfolk.people.attributes import Attribute
from manyfolk.people.labels import as_range, same_name
from manyfolk.people.us_adults import UsAdults
from manyfolk.people.vocabulary import LEVELS, standard_levels

REFERENCE_SIZE = 3000
_BANDED = ("age_group", "education", "income")
_IMPLYING = {"race": ("hispanic",)}


class Axis(BaseModel, frozen=True):
    """One way in which people differ, as a score for each level of an attribute."""

    name: str
    attribute: str
    levels: tuple[str, ...] = ()
    """With none, the attribute is a number, and is its own score."""
    scores: tuple[float, ...] = ()

    @property
    def is_standard(self) -> bool:
        """Whether the levels are those of us-adults, which other files' labels can be matched to."""
        return self.levels == LEVELS.get(self.attribute)


def _standard(name: str, attribute: str, *scores: float) -> Axis:
    return Axis(name=name, attribute=attribute, levels=LEVELS[attribute], scores=scores)


def _level(attribute: str, level: str) -> Axis:
    return _standard(level, attribute, *(own == level for own in LEVELS[attribute]))


US_AXES = (
    _standard("party", "party", 1, 0, -1, 0),
    _standard("independence", "party", 0, 1, 0, 1),
    # Surveys with three levels score them 1, 0 and -1, and about a third of each side says "very".
    _standard("ideology", "ideology", 1.3, 0.85, 0, -0.85, -1.3),
    _level("ideology", "Moderate"),
    _standard("age", "age_group", 24, 34.5, 44.5, 54.5, 64.5, 76),
    _level("gender", "Female"),
    *(_level("race", level) for level in ("Black", "Hispanic", "Other")),
    _standard("education", "education", -0.5, 0.15, 1, 2, 3),
    _standard("income", "income", -1.2, -0.5, 0.2, 0.8, 1.3),
    *(_level("region", level) for level in ("Northeast", "South", "West")),
)


def positions(axes: Sequence[Axis], people: pl.DataFrame) -> Floats:
    """[person, axis]: people's scores, with NaN where an attribute is unknown."""
    standard = {name: standard_codes(people, name) for name in {axis.attribute for axis in axes if axis.is_standard}}
    found = np.full((people.height, len(axes)), np.nan, np.float32)
    for column, axis in zip(found.T, axes, strict=True):
        name = same_name(axis.attribute, people.columns)
        if axis.is_standard:
            column[:] = np.append(axis.scores, np.nan)[standard[axis.attribute]]
            if axis.attribute in _BANDED and np.isnan(column).any():
                np.copyto(column, _across_levels(axis, people), where=np.isnan(column))
        elif name and axis.levels:
            column[:] = np.append(axis.scores, np.nan)[Attribute(name, axis.levels).codes(people)]
        elif name and people[name].dtype.is_numeric():
            column[:] = people[name].cast(pl.Float32).to_numpy()
    return found


def _across_levels(axis: Axis, people: pl.DataFrame) -> Floats:
    """[person]: scores for labels that span several of our levels, such as "30-49" or "High school or less"."""
    given = find_attribute(people, axis.attribute)
    if given is None or given.dtype.is_numeric():
        return np.full(people.height, np.nan)
    attribute = Attribute.of(given)
    return np.array([*(_score_of_span(axis, label) for label in attribute.levels), np.nan])[attribute.codes(people)]


def _score_of_span(axis: Axis, label: str) -> float:
    spanned = standard_levels(axis.attribute, label)
    overlaps = np.array([level in spanned for level in axis.levels], float)
    if axis.attribute != "education" and (band := as_range(label)):
        ends = np.array([as_range(level) for level in axis.levels], float)
        ends[-1, 1] = ends[-1, 0] + ends[-2, 1] - ends[-2, 0]
        overlaps = (np.minimum(ends[:, 1], band[1]) - np.maximum(ends[:, 0], band[0])).clip(0) / np.ptp(ends, axis=1)
    return float(overlaps @ axis.scores / overlaps.sum()) if overlaps.any() else np.nan


def columns_for(axes: Sequence[Axis], people: pl.DataFrame) -> list[str]:
    """The people's columns that `positions` reads."""
    names = [name for axis in axes for name in (axis.attribute, *_IMPLYING.get(axis.attribute, ()))]
    found = [find_attribute(people, name) for name in dict.fromkeys(names)]
    return list(dict.fromkeys(column.name for column in found if column is not None and column.name in people.columns))


def us_reference_on(axes: Sequence[Axis]) -> Floats:
    """[person, axis]: a sample of US adults, on some of `US_AXES`."""
    return _us_reference()[:, [US_AXES.index(axis) for axis in axes]]


@cache
def _us_reference() -> Floats:
    return positions(US_AXES, UsAdults((), (), None).draw(REFERENCE_SIZE, 0)[0])
