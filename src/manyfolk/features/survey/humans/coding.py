"""Turns a column of human answers into a question's options."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError, Key
from manyfolk.engine.settings.arm_names import arm_named
from manyfolk.features.survey.humans.listed_answers import lists_several
from manyfolk.features.survey.humans.recoding import how_to_recode, recoded
from manyfolk.features.survey.humans.scale_answers import with_numbers
from manyfolk.features.survey.scale_numbers import parse_label, scale_numbers
from manyfolk.people.cleaning import is_no_opinion, note_left_out
from manyfolk.people.labels import plain, quoted
from manyfolk.people.numbers import lenient_numbers
from manyfolk.stats.items import Item

NOT_ANSWERED = "the answer is blank, or a code for no answer"
_MOST_BLANK_BESIDE_YES = 0.05


def code_answers(
    given: pl.Series,
    recode: Mapping[str, str],
    item: Item,
    key: Key,
    notes: list[str],
    codes: Mapping[str, float] = MappingProxyType({}),
) -> Floats:
    """Codes a column of answers as shares [human, option], with NaN for no answer.

    `codes` are the numbers behind the column's value labels.
    """
    labels = recoded(given, {old: _option_named(new, item) for old, new in recode.items()}, item.options, key)
    places = _places(labels, {label: _place(label, item) for label in labels.drop_nulls().unique()})
    answers = np.where(places[:, None] >= 0, np.eye(len(item.options))[places], np.nan)
    if item.values:
        answers = with_numbers(answers, given, labels, codes, item, key)

    others = labels.filter(np.isnan(answers[:, 0])).drop_nulls()
    if len(others):
        _check_strays(given, others, answers, item, key)
        note_left_out(notes, item.measure, len(others), f"{quoted(_commonest(others))} is not an option")
    note_left_out(notes, item.measure, given.null_count(), NOT_ANSWERED)
    return answers


def with_unticked(
    given: pl.Series, written: pl.Series, recode: Mapping[str, str], item: Item, key: Key, notes: list[str]
) -> pl.Series:
    """Reads blanks as No where a tick box answers a Yes or No question, which would otherwise give 100% Yes."""
    labels = [plain(label) for label in given.drop_nulls().unique()]
    blanks = written.null_count()
    if sorted(map(plain, item.options)) != ["no", "yes"] or len(labels) != 1 or not blanks:
        return given
    meant = {plain(old): plain(new) for old, new in recode.items()}
    if meant.get(labels[0]) == "yes" and "no" not in meant.values():
        notes.append(f"For {item.measure}, {given.name} is read as a tick box, so a blank counts as No.")
        return given.cast(pl.String).set(written.is_null(), "No")
    if meant.get(labels[0], labels[0]) == "yes" and blanks > _MOST_BLANK_BESIDE_YES * len(written):
        raise InputError(
            f"The column {written.name!r} never says No, and is blank in {blanks:,} of its rows. If it is a tick box, "
            "write No in those. If they gave no answer, write Skipped.",
            key,
        )
    return given


def code_arms(given: pl.Series, recode: Mapping[str, str], arms: Sequence[str]) -> Ints:
    """Each human's arm, or -1 where the file gives none."""
    labels = recoded(given, recode, arms, ("humans", "arm"))
    named = {label: arm_named(label, arms) for label in labels.drop_nulls().unique()}
    places = _places(labels, {label: arms.index(arm) if arm else -1 for label, arm in named.items()})
    if len(strays := labels.filter(places < 0).drop_nulls()):
        raise InputError(
            f"The column {given.name!r} holds {quoted(_commonest(strays))}, but the arms are {quoted(arms, 8)}. "
            f"Make them agree, or {how_to_recode(given.name, 'arm')}",
            ("humans", "arm"),
        )
    return places


def _places(labels: pl.Series, places: Mapping[str, int]) -> Ints:
    return labels.replace_strict(places, default=-1, return_dtype=pl.Int64).cast(pl.Int64).fill_null(-1).to_numpy()


def _spelled_place(label: str, valid: Sequence[str]) -> int:
    if label in valid:
        return valid.index(label)
    return next((place for place, own in enumerate(valid) if plain(own) == plain(label)), -1)


def _place(label: str, item: Item) -> int:
    """The index of the option with this spelling or, failing that, these words ("Safe (4)" is "Safe"), or else -1."""
    if (place := _spelled_place(label, item.options)) >= 0:
        return place
    own, options = parse_label(label), list(map(parse_label, item.options))
    if own.marked and not item.values:
        # "10" is "10 - Surely", but "1 - Yes" is not "1 - No". A scale checks its numbers further.
        numbered = [at for at, option in enumerate(options) if option.marked and option.number == own.number]
        if len(numbered) == 1 and not (own.words and options[numbered[0]].words) and scale_numbers(item.options):
            return numbered[0]
    alike = [place for place, option in enumerate(options) if plain(option.words) == plain(own.words)]
    if not own.words or len(alike) != 1:
        return -1
    option = options[alike[0]]
    numbered_labels = [parsed for parsed in (own, option) if parsed.number is not None]
    # Off a scale, "Plan (2020)" is not "Plan (2024)".
    is_code = all(parsed.marked for parsed in numbered_labels) and (len(numbered_labels) == 1 or item.values)
    return alike[0] if is_code or own.number == option.number else -1


def _option_named(target: str, item: Item) -> str:
    """The option that a recode's target names. "5 = Very safe" may be named by its words or by its number."""
    if (place := _place(target, item)) >= 0:
        return item.options[place]
    numbers = scale_numbers(item.options) if item.values else None
    parsed = parse_label(target)
    if numbers and not parsed.words and parsed.number in numbers:
        return item.options[numbers.index(parsed.number)]
    return target


def _check_strays(given: pl.Series, others: pl.Series, answers: Floats, item: Item, key: Key) -> None:
    """Refuses a column whose unmatched labels suggest another coding. A few beside the options are usual."""
    strays = _commonest(others)
    if several := next((stray for stray in strays if lists_several(stray, item.options)), None):
        raise InputError(
            f"The column {given.name!r} has several options in one cell, as in {several!r}. Ask the question with "
            "`type: multiple`.",
            key,
        )
    chosen = np.nansum(answers, axis=0) > 0
    only_numbers = lenient_numbers(others).count() == len(others)
    # On a long scale some number is seldom chosen, and "Don't know" is not in its place.
    only_unsure = all(is_no_opinion(parse_label(stray).words) for stray in strays)
    is_spared = item.values and (only_numbers or (only_unsure and scale_numbers(item.options)))
    replaced = not chosen.all() and not is_spared
    if replaced and item.values and len(strays) <= 2 and chosen[1:-1].any() and not chosen[[0, -1]].any():
        raise InputError(
            f"The column {given.name!r} holds {quoted(strays)}, and never the scale's ends, {item.options[0]!r} and "
            f"{item.options[-1]!r}. If those words are its ends, {how_to_recode(given.name)} If they mean no answer, "
            "list them under `humans.missing`.",
            key,
        )
    if replaced or len(others) > given.count() / 2:
        raise InputError(
            f"The column {given.name!r} holds {quoted(strays)}, but the options are {quoted(item.options, 8)}. Make "
            f"them agree, or {how_to_recode(given.name)} List labels that mean no answer under `humans.missing`.",
            key,
        )


def _commonest(labels: pl.Series) -> list[str]:
    counts = labels.alias("label").value_counts()
    return counts.sort(["count", "label"], descending=[True, False]).to_series().to_list()
