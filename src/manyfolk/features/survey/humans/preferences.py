"""Reads the humans' rankings, and their best and worst in the sets of a MaxDiff."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.errors import InputError, Key
from manyfolk.features.survey.humans.humans import Coded
from manyfolk.features.survey.humans.parts import column_for, columns_of
from manyfolk.features.survey.maxdiff import VERSIONS, design_of
from manyfolk.features.survey.questions import QuestionSettings
from manyfolk.people.files import SurveyFile
from manyfolk.people.labels import plain, quoted, same_name
from manyfolk.people.numbers import lenient_numbers
from manyfolk.stats.preferences import Picks

_OF_A_SET = re.compile(
    r"(?i)(?:set)?[\W_]*(\d+)[\W_]*(best|most|worst|least|shown)|(best|most|worst|least|shown)[\W_]*(\d+)"
)
_ROLES = {"most": "best", "least": "worst"}


def read_picks(name: str, question: QuestionSettings, coded: Coded, file: SurveyFile) -> Picks:
    key = ("humans", "answers", name)
    places = {plain(option): place for place, option in enumerate(question.options)}
    places |= {plain(old): places[plain(new)] for old, new in coded.recode.items() if plain(new) in places}
    if question.type == "maxdiff":
        return _read_sets(name, question, coded.column, places, file, key)
    ranks = _read_ranks(question.options, coded, places, file, key)
    ordered = np.sort(ranks, axis=1)
    if (tied := (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)).mean() > 0.5:
        raise InputError(f"Most rows of {coded.column!r} give two options one rank. Ask ratings as a matrix.", key)
    return Picks.of_ranks(np.where(tied[:, None], np.nan, ranks))


def _read_ranks(options: Sequence[str], coded: Coded, places: Mapping[str, int], file: SurveyFile, key: Key) -> Floats:
    """[human, option], from one column of lists, a column for each option, or a column for each place."""
    ranks = np.full((file.rows.height, len(options)), np.nan)
    parts = columns_of(coded.column, file.rows.columns)
    if column := same_name(coded.column, file.rows.columns):
        for row, listed in enumerate(_lists(file.as_written(column), places, key)):
            ranks[row, listed] = np.arange(len(listed)) + 1
        return ranks
    renamed = {place: [old for old in coded.recode if places.get(plain(old)) == place] for place in range(len(options))}
    own = [
        column_for([option, *renamed[place]], parts, file, by_cells=False)
        or same_name(next(iter(renamed[place]), ""), parts)
        for place, option in enumerate(options)
    ]
    if all(own):
        return np.column_stack(
            [lenient_numbers(file.rows[column]).cast(pl.Float64).to_numpy() for column in own if column]
        )
    by_place = {int(part): column for column, part in parts.items() if part.isdecimal()}
    if not by_place or (not coded.recode and all(file.rows[column].dtype.is_numeric() for column in parts)):
        raise InputError(
            f"No columns beginning {coded.column!r} are named for all of {quoted(options, 8)}. Give a column of ranks "
            f"for each option, such as {coded.column}_{options[0]}, or one column that lists them in order.",
            key,
        )
    for rank, column in sorted(by_place.items(), reverse=True):
        picked = _picked(file.rows[column], places, key)
        ranks[picked >= 0, picked[picked >= 0]] = rank
    return ranks


def _read_sets(
    name: str, question: QuestionSettings, start: str, places: Mapping[str, int], file: SurveyFile, key: Key
) -> Picks:
    sets: dict[int, dict[str, str]] = {}
    parts = columns_of(start, file.rows.columns)
    for column, part in parts.items():
        if found := _OF_A_SET.fullmatch(part):
            role = (found[2] or found[3]).casefold()
            sets.setdefault(int(found[1] or found[4]), {})[_ROLES.get(role, role)] = column
    version = next((column for column, part in parts.items() if plain(part) == "version"), None)
    design, count = design_of(name, question), file.rows.height
    if not sets or not all({"best", "worst"} <= own.keys() and ("shown" in own or version) for own in sets.values()):
        raise InputError(
            f"Each set of a MaxDiff needs the columns {start}_1_best, {start}_1_worst and {start}_1_shown, with the "
            f"options between bars. For manyfolk's own design, {start}_version can stand for all that were shown.",
            key,
        )
    tables = []
    for number, own in sorted(sets.items()):
        shown = np.zeros((count, len(question.options)), bool)
        best, worst = (_picked(file.rows[own[role]], places, key) for role in ("best", "worst"))
        if "shown" in own:
            for row, listed in enumerate(_lists(file.as_written(own["shown"]), places, key)):
                shown[row, listed] = True
        elif version and 0 < number <= design.shape[1]:
            versions = lenient_numbers(file.rows[version]).fill_null(0).cast(pl.Int64).to_numpy()
            known = np.flatnonzero((versions >= 1) & (versions <= VERSIONS))
            shown[known[:, None], design[versions[known] - 1, number - 1]] = True
        for role, picked in (("best", best), ("worst", worst)):
            if len(wrong := np.flatnonzero((picked >= 0) & ~shown[np.arange(count), picked])):
                option = question.options[picked[wrong[0]]]
                message = f"The column {own[role]!r} has {option!r} where its set did not show that, in {len(wrong):,}"
                raise InputError(f"{message} rows. Check the columns that say what was shown.", key)
        tables.append((np.arange(count), shown, *(np.where(best == worst, -1, picked) for picked in (best, worst))))
    return Picks.of_sets(*map(np.concatenate, zip(*tables, strict=True)))


def _picked(column: pl.Series, places: Mapping[str, int], key: Key) -> Ints:
    return np.array([-1 if cell is None else _place(cell, column.name, places, key) for cell in column.cast(pl.String)])


def _lists(column: pl.Series, places: Mapping[str, int], key: Key) -> list[list[int]]:
    cells = column.fill_null("")
    mark = next((mark for mark in "|;>" if cells.str.contains(mark, literal=True).any()), ",")
    return [[_place(word, column.name, places, key) for word in cell.split(mark) if word.strip()] for cell in cells]


def _place(label: str, column: str, places: Mapping[str, int], key: Key) -> int:
    if plain(label) not in places:
        message = f"The column {column!r} holds {label.strip()!r}, which is no option. Give it a `recode`, or list it"
        raise InputError(f"{message} under `humans.missing`.", key)
    return places[plain(label)]
