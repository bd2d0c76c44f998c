"""Places on a scale the answers that come as numbers, alone or beside words."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats
from manyfolk.core.errors import InputError, Key
from manyfolk.features.survey.humans.recoding import how_to_recode
from manyfolk.features.survey.scale_numbers import Label, parse_label, scale_numbers
from manyfolk.people.cleaning import is_no_opinion
from manyfolk.people.labels import as_range, match_levels, quoted
from manyfolk.people.numbers import lenient_numbers
from manyfolk.stats.items import Item

_MOST_OFF_SCALE = 0.02


def with_numbers(
    by_label: Floats, given: pl.Series, labels: pl.Series, codes: Mapping[str, float], item: Item, key: Key
) -> Floats:
    """The answers `by_label` [human, option], with those given as numbers filled in. `labels` are `given`, recoded."""
    scale = np.array(scale_numbers(item.options) or item.values)
    answers = by_label.copy()
    unplaced = np.isnan(answers[:, 0])
    is_recoded = (labels != given.cast(pl.String)).fill_null(False).to_numpy()
    bare = np.where(is_recoded, np.nan, lenient_numbers(labels).to_numpy())
    if _are_amounts(bare, unplaced, given.name, item, key):
        bands = match_levels(pl.Series(bare[unplaced]).fill_nan(None), item.options, "")
        answers[unplaced] = np.where(bands[:, None] >= 0, np.eye(len(scale))[bands], np.nan)
        return answers

    if _are_own_scores(bare, unplaced, scale, item):
        scale = np.array(item.values)
    beside_words = np.where(is_recoded, np.nan, _numbers_beside_words(labels, codes, scale))
    # Where an option has other words than the file's, their numbers may run opposite ways.
    wordless = [number for number, option in zip(scale, item.options, strict=True) if not parse_label(option).words]
    trusted = np.isin(beside_words, wordless) | (len(wordless) == len(scale))
    numbers = np.where(np.isnan(bare) & unplaced & trusted, beside_words, bare)
    on_scale = (numbers >= scale.min()) & (numbers <= scale.max())
    clashing = ~unplaced & np.isnan(bare) & (np.abs(answers @ scale - beside_words) > 1e-9)
    if on_scale.any() and clashing.any():
        row = int(clashing.argmax())
        raise InputError(
            f"The column {given.name!r} numbers its scale in another way than the study: {labels[row]!r} is "
            f"{beside_words[row]:g} there, and {answers[row] @ scale:g} here. To mend it, {how_to_recode(given.name)}",
            key,
        )

    # Splitting a number between its neighbours keeps the mean.
    between = unplaced & on_scale
    order = scale.argsort()
    shares = [np.interp(numbers[between], scale[order], row[order]) for row in np.eye(len(scale))]
    answers[between] = np.column_stack(shares)

    outside = numbers[np.isnan(answers[:, 0]) & ~np.isnan(numbers)]
    moved = lenient_numbers(given).to_numpy()[is_recoded] if on_scale.any() else np.zeros(0)
    if len(outside) > _MOST_OFF_SCALE * given.count() or _is_shifted(np.append(outside, moved), scale, answers):
        found = np.unique(outside if len(outside) else moved[~np.isnan(moved)])
        raise InputError(
            f"The column {given.name!r} holds {quoted(f'{number:g}' for number in found)}, but the scale runs from "
            f"{scale.min():g} to {scale.max():g}. If those are codes for no answer, list them under `humans.missing`. "
            "If they are answers, widen the scale. If the file numbers the same scale in another way, recode all of "
            f"its numbers, and not only those: {how_to_recode(given.name)}",
            key,
        )
    return answers


def _numbers_beside_words(labels: pl.Series, codes: Mapping[str, float], scale: Floats) -> Floats:
    """The number in each label, or else the code behind it."""
    # Codes say nothing where the label "0" has the code 1.
    if any(parse_label(label).number not in (None, code) for label, code in codes.items()):
        codes = {}

    parsed_labels = {label: parse_label(label) for label in labels.drop_nulls().unique()}
    uses = Counter(own.words.removesuffix("s") for own in parsed_labels.values())

    def number(label: str, parsed: Label) -> float | None:
        if is_no_opinion(parsed.words):
            return None
        # "4 stars" and "3 Fair" are scores, but "5 minutes" among hours is not.
        times = uses[parsed.words.removesuffix("s")]
        is_score = times > len(parsed_labels) / 2 or (times == 1 and parsed.words[:1].isupper())
        if parsed.number is not None and (parsed.marked or is_score or parsed.number in (scale.min(), scale.max())):
            return parsed.number
        return codes.get(label)

    numbers = {label: number(label, parsed) for label, parsed in parsed_labels.items()}
    return labels.replace_strict(numbers, default=None, return_dtype=pl.Float64).cast(pl.Float64).to_numpy()


def _are_amounts(numbers: Floats, unplaced: Flags, column: str, item: Item, key: Key) -> bool:
    """Whether numbers fall in options such as "0" and "1-2", and are not those options' scores."""
    given = ~np.isnan(numbers)
    if not item.values or scale_numbers(item.options) or not any(map(as_range, item.options)):
        return False
    if not (given & unplaced).any() or np.isin(numbers[given], item.values).mean() < 1 - _MOST_OFF_SCALE:
        return True
    bands = match_levels(pl.Series(numbers[given]), item.options, "")
    could_be_amounts = (bands >= 0).all() or (given & ~unplaced).any()
    if could_be_amounts and (np.array(item.values)[bands] != numbers[given]).any():
        raise InputError(
            f"The numbers in the column {column!r} could be amounts, or codes for the options "
            f"{quoted(item.options, 8)}. To mend it, {how_to_recode(column)}",
            key,
        )
    return False


def _are_own_scores(numbers: Floats, unplaced: Flags, in_labels: Floats, item: Item) -> bool:
    """Whether numbers are the study's `scores`, where those differ from the numbers in its options."""
    given = ~np.isnan(numbers)
    are_scores = unplaced[given].all() and np.isin(numbers[given], item.values or ()).all()
    return bool(are_scores and not np.isin(numbers[given], in_labels).all())


def _is_shifted(numbers: Floats, scale: Floats, answers: Floats) -> bool:
    """Whether numbers lie just past one end of the scale while nobody is at the other, as when 0-10 is coded 1-11."""
    chosen = np.nansum(answers, axis=0) > 0
    below = (numbers == scale.min() - 1).any() and not chosen[scale.argmax()]
    above = (numbers == scale.max() + 1).any() and not chosen[scale.argmin()]
    return bool(below or above)
