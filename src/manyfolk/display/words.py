"""Numbers and labels as a reader wants them."""

import math
import unicodedata
from collections.abc import Mapping, Sequence

NOTHING = "–"


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:z.0%}"


def chance(probability: float | None) -> str:
    """A probability in words. Few data can size the far tails, so nothing reads as certain."""
    if probability is not None and not 0.01 <= probability <= 0.99:
        return "under 1%" if probability < 0.01 else "over 99%"
    return percent(probability)


def points(share: float | None, signed: bool = False) -> str:
    return NOTHING if share is None else f"{share * 100:{'+' if signed else ''}z.1f}".replace("-", "−")


def number(value: float | None, signed: bool = False, places: int | None = None) -> str:
    if value is None or not math.isfinite(value):
        return NOTHING if value is None else "∞"
    if places is None:
        places = 2 if abs(value) < 10 else 1 if abs(value) < 1000 else 0
    return f"{value:{'+' if signed else ''}z,.{places}f}".replace("-", "−")


def amount(row: Mapping[str, float | None] | None, signed: bool = False) -> str:
    """An estimate and any interval, with one more place where all are small."""
    if row is None:
        return NOTHING
    ends = [row[name] for name in ("estimate", "low", "high")]
    small = 0 < max(abs(end or 0) for end in ends) < 0.1
    estimate, low, high = (number(end, signed, 3 if small else None) for end in ends)
    return estimate if ends[1] is None else f"{estimate} ({low} to {high})"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def quote(text: str) -> str:
    """Puts a text in quotes. Arabic or Hebrew is isolated, or a following number would be shown on its other side."""
    backwards = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
    return f"“\u2068{text}\u2069”" if backwards else f"“{text}”"


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
