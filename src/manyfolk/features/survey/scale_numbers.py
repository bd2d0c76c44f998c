"""Reads the numbers in a scale's labels, as in "5 = Very safe"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_NUMBER = r"(?P<number>[-+]?(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d+)?)"
_WORDS = r"(?P<words>[^\W\d].*?)"
_MARKED = (
    rf"[$€£]?{_NUMBER}(?P<words>)\s*%?",
    rf"[(\[]?{_NUMBER}\s*(?:[)\]=]|[.:]\s)[-–—\s]*(?P<words>\S.*)",
    rf"{_NUMBER}\s*[-–—.:]\s*{_WORDS}",
    rf"{_NUMBER}\s*[(\[](?P<words>.+)[)\]]",
    rf"{_WORDS}\s*[(\[]{_NUMBER}[)\]]",
    rf"{_WORDS}\s*(?:[=:]|\s[-–—]\s)\s*{_NUMBER}",
)
_UNMARKED = (
    rf"{_NUMBER}(?P<words>\+\D*|\s+[^\W\d]\D*)",
    rf"(?P<words>[^\W\d]\D*?)\s+{_NUMBER}",
    # An export may drop the line break between a number and its words.
    rf"{_NUMBER}(?P<words>[A-Z][a-z]{{2}}\D*)",
    rf"(?P<words>\D*[a-z]{{3}}){_NUMBER}",
)
_OPEN_END = re.compile(r"(?i)((more|less|fewer) than|over|under|above|below)\b")
_MARKUP = re.compile(r"(?i)</?(br|b|i|u|p|em|strong|div|span)\b[^<>]*>|&nbsp;")
"""What a survey tool's editor leaves in a label."""
_LONGEST = 200
"""The most characters in a label that is searched for a score. A longer one is a sentence."""


@dataclass(frozen=True)
class Label:
    """An answer's label, split into its words and any number."""

    words: str
    number: float | None = None
    marked: bool = False
    """Whether punctuation sets the number apart from the words. In "2 hours", it may be no score."""


def parse_label(label: str) -> Label:
    """Splits a label such as "5 = Very safe" into its words and its number."""
    text = " ".join(_MARKUP.sub(" ", label).replace("−", "-").split())
    if len(text) > _LONGEST:
        return Label(text)
    for pattern in (*_MARKED, *_UNMARKED):
        found = re.fullmatch(pattern, text)
        marked = pattern in _MARKED
        if found and (marked or not _OPEN_END.match(text)):
            return Label(found["words"].strip(), float(found["number"].replace(",", "")), marked)
    return Label(text)


def scale_numbers(options: Sequence[str]) -> tuple[float, ...] | None:
    """The number that each option stands for, or None for a scale of words. A worded end continues the numbers."""
    labels = list(map(parse_label, options))
    places = [place for place, label in enumerate(labels) if label.number is not None]
    if len(places) < 2:
        return None
    numbers = np.array([labels[place].number for place in places], dtype=float)
    steps = np.diff(numbers) / np.diff(places)
    if not ((steps > 0).all() or (steps < 0).all()):
        return None
    even = np.allclose(steps, steps[0])
    if len(places) == len(options):
        # "1 day, 2 weeks, 6 months" rise, but not in one unit.
        one_unit = len({label.words.casefold().removesuffix("s") for label in labels}) == 1
        scored = even or one_unit or any(label.marked for label in labels)
        return tuple(numbers.tolist()) if scored else None
    worded = [label.words for label in labels if label.number is None]
    has_bands = any(re.search(r"\d", words) and not _OPEN_END.match(words) for words in worded)
    if has_bands or not even:
        return None
    return tuple((numbers[0] + steps[0] * (np.arange(len(options)) - places[0])).round(12).tolist())
