"""Tells a survey's missing codes from its answers, and applies value labels."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping

import polars as pl

from manyfolk.people.labels import plain
from manyfolk.people.numbers import numbers_if_all_are
from manyfolk.people.states import state_code
from manyfolk.people.vocabulary import attribute_named

_MAYBE_ANSWERS = ("Not answered", "No response", "Not shown", "Not provided")
"""Labels that are answers only where their column also holds the opposite, such as "Shown" or "Partial response"."""
# "Don't know" and "Not sure" are answers, unless the file itself codes them as missing.
NO_ANSWER = (
    "Refused", "Refusal", "Specified as refused", "Refused to answer", "Prefer not to say", "Prefer not to answer",
    "Declined to answer", "Decline to answer", "No answer", "Skipped", "Not asked", "Inapplicable",
    "Not applicable", "Missing", "NA", "N/A", "NaN", "NULL", ".", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!",
    "#NUM!", "#NAME?", "<NA>", "Rather not say", "I'd rather not say", "I prefer not to say", "I prefer not to answer",
    "Prefer not to disclose", "Prefer not to respond", "[not completed]", "Seen but unanswered", "Redacted",
    "CONSENT_REVOKED", "DATA_EXPIRED", *_MAYBE_ANSWERS,
)  # fmt: skip
_UNSURE = {plain(label) for label in ("Don't know", "Do not know", "DK", "Not sure", "Unsure", "Unknown")}
_NO_OPINION = _UNSURE | {plain(label) for label in (*NO_ANSWER, "I don't know", "No opinion")}
_ASIDE = re.compile(r"[(\[](vol\.?|volunteered|donotread)[)\]]")
"""A questionnaire's instruction to its interviewers, such as "(VOL.)"."""
_FIELD = r"[^\W\d][\w.:/-]*"
_UNFILLED = re.compile(rf"\.[a-z]|\\n|\{{\}}|\$\{{{_FIELD}\}}|\{{\{{%?{_FIELD}%?\}}\}}|\[%{_FIELD}%\]|\[\w+value\]")
"""Stata's .a to .z, a database's \\N, and a field such as ${e://Field/age} or [age_value] that was never filled in."""
OLDEST = 125
_NO_AGE = re.compile(r"-\d+|99\d+")
_USUAL_CODES = {-7, -8, -9, -66, -77, -88, -97, -98, -99, -997, -998, -999, -9999}
_CODES_AS_TEXT = set(map(str, _USUAL_CODES))
_CODE_PREFIX = re.compile(r"[(\[]?(-?\d+)[.:)\]]\s+(?=\S)")


def is_no_opinion(label: str) -> bool:
    """Whether a label is "Don't know", "Refused" or the like, which is no point on a scale."""
    return plain(label) in _NO_OPINION


def is_unfilled(label: str) -> bool:
    """Whether a label is only what a program wrote for lack of a value."""
    return _UNFILLED.fullmatch(plain(label)) is not None


def has_opposite(label: str, others: Iterable[str]) -> bool:
    """Whether a label such as "Not shown" denies what another says, and so is a real answer."""
    *denial, word = label.casefold().split() or [""]
    answers = (other.casefold().split() for other in others if other != label and not is_no_opinion(other))
    return bool(denial) and any(word in words and "other" not in words for words in answers)


class Cleaner:
    """Turns what means no answer into null. `missing` adds labels and codes to the usual ones; `keep` spares labels."""

    def __init__(self, missing: Iterable[str], keep: Iterable[str]) -> None:
        self.codes: dict[str, dict[str, float]] = {}
        """For each column that has had its value labels applied, the code behind each label."""
        self._keep = set(map(plain, keep))
        self._named = set(map(plain, missing))
        self._named_codes = [float(code) for code in self._named if re.fullmatch(r"-?\d+(\.\d+)?", code)]
        self._no_answer = (set(map(plain, NO_ANSWER)) - self._keep) | self._named

    def unlabelled(self, column: pl.Series, *, typed: bool, decimal_comma: bool = False) -> pl.Series:
        """Cleans a column with no value labels. Unless the file is `typed`, its text may really be numbers."""
        if isinstance(column.dtype, pl.Enum):
            answers = self._answers(column.dtype.categories.to_list())
            return column.cast(pl.String).cast(pl.Enum(answers), strict=False)
        if column.dtype in (pl.String, pl.Categorical):
            column = column.cast(pl.String).str.strip_chars().replace("", None)
            if not typed:
                column = numbers_if_all_are(column, decimal_comma)
        if column.dtype == pl.String:
            if labelled := _split_code_prefixes(column, self._is_missing):
                return self.labelled(*labelled)
            column = self._words(column, decimal_comma)
            if not typed:
                column = numbers_if_all_are(column, decimal_comma)
        if column.dtype.is_numeric():
            column = _whole_if_possible(column) if column.dtype.is_float() else column
            codes = [code for code in _unlabelled_missing_codes(column) if plain(code) not in self._keep]
            return _without(column, [*codes, *self._named_codes])
        return column

    def labelled(self, codes: pl.Series, labels: Mapping[float, str], declared: Collection[float] = ()) -> pl.Series:
        """Cleans a column with value labels.

        The result is an Enum in the order of the codes, or the numbers themselves where few have labels, as with age.
        """
        codes = codes.cast(pl.Float64).fill_nan(None)
        names = {float(code): _tidy_label(label, code) for code, label in labels.items()}
        seen = set(codes.drop_nulls().unique())
        kept = {code for code, name in names.items() if plain(name) in self._keep}
        scale = _scale_around_zero([code for code, name in names.items() if code <= 0 or not is_no_opinion(name)], seen)
        real = set(self._answers(list(names.values())))

        def means_no_answer(code: float) -> bool:
            if code in self._named_codes:
                return True
            if code not in names:
                return self._is_missing(code) or code in declared
            if names[code] not in real:
                return True
            return code not in kept and (code in declared or (code < 0 and code not in scale))

        dropped = set(filter(means_no_answer, seen | names.keys()))
        answers = seen - dropped
        if len(answers & names.keys()) * 2 <= len(answers):
            if not answers & kept:
                # Among amounts, the 98 that stands for "Don't know" would pass for one.
                dropped |= {code for code, name in names.items() if plain(name) in _UNSURE}
                numbers = _whole_if_possible(_without(codes, dropped))
                return _without(numbers, _impossible_ages(numbers))
            names = {code: names[code] for code in kept}
        levels = {code: names.get(code, f"{code:.15g}") for code in sorted((seen | names.keys()) - dropped)}
        self.codes[codes.name] = {label: code for code, label in levels.items()}
        in_order = pl.Enum(list(dict.fromkeys(levels.values())))
        return codes.replace_strict(levels, default=None, return_dtype=in_order)

    def _answers(self, labels: list[str]) -> list[str]:
        """The labels of a column that are real answers."""
        doubtful = set(map(plain, _MAYBE_ANSWERS)) - self._named
        return [
            label
            for label in labels
            if not self._is_missing(label) or (plain(label) in doubtful and has_opposite(label, labels))
        ]

    def _is_missing(self, label: object) -> bool:
        text = plain(label)
        if text in self._no_answer or text in self._keep:
            return text in self._no_answer
        # Pollsters join labels, as in "Don't know/Refused (VOL.)".
        parts = set(_ASIDE.sub("", text).split("/")) - _UNSURE
        return bool(parts and parts <= self._no_answer) or is_unfilled(text)

    def _words(self, column: pl.Series, decimal_comma: bool) -> pl.Series:
        """Cleans a column of text: what means no answer becomes null, and each answer gets its commonest spelling."""
        counts = column.drop_nulls().alias("label").value_counts().sort("count", "label", descending=[True, False])
        labels = self._answers(counts["label"].to_list())
        if attribute_named(column.name) == "age_group":
            labels = [label for label in labels if plain(label) not in _UNSURE and not _NO_AGE.fullmatch(label)]
        if not numbers_if_all_are(pl.Series(labels, dtype=pl.String), decimal_comma).dtype.is_numeric():
            labels = [label for label in labels if label not in _CODES_AS_TEXT or label in self._keep]
        if not any(re.fullmatch(r"[-+]?[\d.,]+", label) and label[0] != "-" for label in labels):
            # Among words, a negative number can only be a code.
            words = [label for label in labels if not re.fullmatch(r"-\d+", label) or label in self._keep]
            labels = words or labels
        of_states = attribute_named(column.name) == "state"
        commonest: dict[str, str] = {}
        spellings = {}
        for label in labels:
            state = state_code(label) if of_states else None
            spellings[label] = commonest.setdefault(state or _folded(label), label)
        return column.replace_strict(spellings, default=None, return_dtype=pl.String)


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def _without(numbers: pl.Series, codes: Collection[float]) -> pl.Series:
    if not codes:
        return numbers
    return numbers.set(numbers.cast(pl.Float64).is_in(list(map(float, codes))).fill_null(False), None)


def _whole_if_possible(numbers: pl.Series) -> pl.Series:
    """The numbers as integers if all are whole, since Stata, SPSS and pandas store whole numbers as floats."""
    numbers = numbers.fill_nan(None)
    return numbers.cast(pl.Int64) if ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all() else numbers


def _unlabelled_missing_codes(numbers: pl.Series) -> list[float]:
    """The negative values, where they are plainly codes. Debts and scales from -3 to 3 are left alone."""
    negative = set(numbers.filter(numbers < 0).unique())
    if attribute_named(numbers.name) == "age_group":
        return _impossible_ages(numbers)
    usual = negative & _USUAL_CODES and len(negative) <= 5 and negative - _USUAL_CODES <= set(range(-6, 0))
    lone = negative == {-1} and numbers.dtype.is_integer() and not (numbers == 0).any() and (numbers > 1).any()
    return list(negative) if usual or lone else []


def _impossible_ages(numbers: pl.Series) -> list[float]:
    """The values in a column of ages that nobody can have.

    If most are too high, the unit is not years, and they stay.
    """
    if attribute_named(numbers.name) != "age_group":
        return []
    in_years = (numbers > OLDEST).sum() <= numbers.count() / 2
    return numbers.filter((numbers < 0) | ((numbers > OLDEST) & in_years)).unique().to_list()


def _scale_around_zero(labelled: Collection[float], seen: Collection[float]) -> set[float]:
    """The codes of a scale such as -2 to 2, whose negative half holds answers. Only its ends may have labels."""
    scale = set(labelled) - _USUAL_CODES
    has_middle = 0 in scale or any(abs(code) < max(scale, default=0) for code in set(seen) - scale)
    return scale if has_middle and scale == {-code for code in scale} else set()


def _tidy_label(label: str, code: float) -> str:
    """Drops the code from "5. Other {SPECIFY}", and the interviewer's instruction too."""
    if (prefix := _CODE_PREFIX.match(label)) and float(prefix[1]) == code:
        label = label[prefix.end() :]
    return " ".join(re.sub(r"(?<=\s)\{.*\}$", "", label.strip()).split())


def _split_code_prefixes(
    text: pl.Series, is_missing: Callable[[str], bool]
) -> tuple[pl.Series, dict[float, str]] | None:
    """Codes and labels from text such as "1. Male", which is how a labelled file looks once it is exported."""
    codes: dict[str, float] = {}
    labels: dict[float, str] = {}
    for value in text.drop_nulls().unique():
        if prefix := _CODE_PREFIX.match(value):
            codes[value] = float(prefix[1])
            if labels.setdefault(codes[value], value) != value:
                return None
        elif re.fullmatch(r"-?\d+", value):
            codes[value] = float(value)
        elif not is_missing(value):
            return None
    return (text.replace_strict(codes, default=None, return_dtype=pl.Float64), labels) if labels else None


def note_left_out(notes: list[str], measure: str, count: int, reason: str) -> None:
    """Adds a note that says how many respondents a measure leaves out, and why."""
    if count:
        who = "1 respondent is" if count == 1 else f"{count:,} respondents are"
        notes.append(f"For {measure}, {who} left out: {reason}.")
