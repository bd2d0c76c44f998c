"""Parameters: the numbers that set the size or the speed of a response.

A group of parameters is a dataclass, with a numeric field for each. `parameter` declares what a field means.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from numbers import Real
from typing import Any, TypeVar

from manyfolk.core.errors import InputError
from manyfolk.core.settings import Mistake
from manyfolk.core.units import SECONDS_IN, SHARE, read_amount, write_amount

ASSUMED = "assumed"
WEIGHT, LOG_ODDS = "weight", "log odds"
"""The unit of a multiplier, and that of a term of a choice's logits."""
_POSSIBLE = {SHARE: (0, 1), WEIGHT: (0, 10), LOG_ODDS: (-20, 20)}
_KEY = "manyfolk"
Group = TypeVar("Group")


@dataclass(frozen=True)
class Declaration:
    """What is known of a parameter besides its value. The defaults are those of a field that declares nothing."""

    unit: str = ""
    plausible: tuple[float, float] | None = None
    meaning: str = ""
    source: str = ASSUMED
    possible: tuple[float, float] = (-math.inf, math.inf)
    by_arm: bool = True
    whole: bool = False
    carries: tuple[str, ...] = ()
    """The worlds and the timeline's keys whose effects rest on it. A space joins two that must both be there."""

    @property
    def span(self) -> str:
        """The plausible range, in words."""
        return "{:g} to {:g}".format(*self.plausible) if self.plausible else ""

    def at(self, middle: float, deviate: float) -> float:
        """The value so many standard deviations from `middle`. The plausible range reaches two of them either way."""
        assert self.plausible
        end, share = self.plausible[deviate > 0], min(abs(deviate) / 2, 1)
        value = middle * (end / middle) ** share if middle * end > 0 else middle + share * (end - middle)
        return round(value) if self.whole else value

    def read(self, text: str) -> float:
        """Reads a value from a study's text. Raises `ValueError`, with advice, if the value is impossible."""
        value = read_amount(text, self.unit)
        least, most = self.possible
        if self.unit in SECONDS_IN and value <= 0 and self.plausible and self.plausible[0] > 0:
            raise ValueError(f"{text} is impossible. Give a length of time over 0.")
        if not least <= value <= most:
            low, high = (write_amount(end, self.unit) for end in self.possible)
            limits = f"of at least {low}" if most == math.inf else f"from {low} to {high}"
            per_cent = self.unit == SHARE and value > 1 and least <= value / 100 <= most
            hint = f" For {value:g} per cent, write {value:g}%." if per_cent else ""
            raise ValueError(f"{text} is impossible. Give a value {limits}.{hint}")
        if self.whole and not value.is_integer():
            raise ValueError(f"{text} is not a whole number, which this field is declared to be.")
        return int(value) if self.whole else value


def parameter(
    default: float,
    unit: str,
    plausible: tuple[float, float],
    meaning: str = "",
    *,
    source: str = ASSUMED,
    possible: tuple[float, float] | None = None,
    by_arm: bool = True,
    carries: tuple[str, ...] = (),
) -> Any:
    """Declares a field of a dataclass as a parameter. Its default and its ranges are in its `unit`.

    A value outside `plausible` gets a note, and one outside `possible` is refused. With `by_arm=False`, every arm
    of a study must have the same value. Replicates draw it from `plausible` if it belongs to a user's world, or if the
    study has one of the keys in `carries`.
    """
    if possible is None:
        least = 0 if plausible[0] >= 0 else -math.inf
        possible = _POSSIBLE.get(unit, (least, math.inf))
    if not possible[0] <= plausible[0] <= default <= plausible[1] <= possible[1]:
        raise InputError(
            f"A parameter's default, {default}, must lie in its plausible range, {plausible}, and that range in the "
            f"possible one, {possible}."
        )
    declared = Declaration(unit, plausible, meaning, source, possible, by_arm, carries=carries)
    return field(default=default, metadata={_KEY: declared})


def declarations(group: object) -> dict[str, Declaration]:
    """A group's parameters, by field. An object that is no dataclass has none."""
    if not is_dataclass(group):
        return {}
    found = {}
    for own in fields(group):
        value = getattr(group, own.name, None)
        if own.init and isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
            found[own.name] = replace(own.metadata.get(_KEY, Declaration()), whole=own.type in (int, "int"))
    return found


def with_values(group: Any, texts: Mapping[str, str]) -> Any:
    """A copy of a group, with fields set from a study's texts. A `Mistake` has the field at fault as its key."""
    if not texts:
        return group
    declared = declarations(group)
    values = {}
    for name, text in texts.items():
        try:
            values[name] = declared[name].read(text)
        except ValueError as error:
            raise Mistake(str(error), name) from None
    try:
        return replace(group, **values)
    except ValueError as error:  # The group's `__post_init__` finds that its values disagree.
        named = [name for name in texts if name in str(error)]
        raise Mistake(str(error), [*named, *texts][0]) from None


class Parameters:
    """One replicate's groups of parameters, looked up by class. A group that is not given has its defaults."""

    def __init__(self, groups: Iterable[object] = (), deviate: Callable[[str], float] | None = None) -> None:
        self._deviate = deviate
        self._groups: dict[type, Any] = {type(group): group for group in groups}

    def __getitem__(self, kind: type[Group]) -> Group:
        return self._groups[kind] if kind in self._groups else kind()

    def deviate(self, name: str) -> float:
        """The replicate's standard normal draw for an uncertain quantity."""
        return self._deviate(name) if self._deviate else 0.0
