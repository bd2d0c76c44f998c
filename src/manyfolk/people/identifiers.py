"""Finds the columns of a file that identify real people, and leaves them out."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import Any

import polars as pl

from manyfolk.core.resources import read_toml
from manyfolk.people.labels import plain
from manyfolk.people.population import Population

REMOVED = "[removed]"
_OWN = ("person", "weight")
_TICKS = ["yes", "no", "y", "n", "true", "false", "0", "1"]
_MOST_VALUES_READ = 5000
# A column is varied, like names and unlike a question's options, if it has this many values, or this many a person.
_MANY_VALUES, _VALUES_A_PERSON = 100, 0.6
_LEAST_GIVEN_NAMES = 0.25
"""The share of a column's values that must have a common given name. Many real names are not on the list."""


def without_identifiers(population: Population, used: Collection[str]) -> Population:
    """The people without the columns that identify them, other than those `used`, and with a note of what went."""
    kept = {plain(name) for name in (*_OWN, *population.describe, *used)}
    table, reference = population.table, population.reference
    unused = [name for name in table.columns if plain(name) not in kept]
    if population.synthetic or not unused:
        return population
    # Drawing repeats rows, so a row's contents are what tells one respondent from another.
    respondents = reference.drop(_OWN).hash_rows()
    dropped, masked = [], []
    for name in unused:
        values = _distinct_texts(pl.concat([reference[name], table[name]]))
        holders = respondents.filter(reference[name].is_not_null()).n_unique()
        if _identifies(name, values.head(_MOST_VALUES_READ), holders):
            dropped.append(name)
        elif _have_contacts(name, values).any():
            masked.append(name)

    notes = list(population.notes)
    if dropped:
        notes.append(
            f"Left out these columns, which identify people and which the study does not use: {_all(dropped)}."
        )
    if masked:
        notes.append(f"Addresses and telephone numbers are replaced by {REMOVED} in these columns: {_all(masked)}.")

    def cleaned(people: pl.DataFrame) -> pl.DataFrame:
        texts = (_as_text(people[name]).str.replace_all(_verbose(_rules()["contacts"]), REMOVED) for name in masked)
        return people.drop(dropped).with_columns(texts)

    return replace(population, table=cleaned(table), reference=cleaned(reference), notes=tuple(notes))


def _identifies(name: str, values: pl.Series, holders: int) -> bool:
    """Whether a column identifies people. `values` are its distinct values, and `holders` respondents have one."""
    rules = _rules()
    words = _words(name)
    if len(values) and values.str.to_lowercase().is_in(_TICKS).all():
        return False
    if _matches(words.replace(" ", ""), f"^(?:{rules['names']})$"):
        return True
    if values.is_empty():
        return False
    varied = len(values) >= min(_MANY_VALUES, _VALUES_A_PERSON * holders)
    for hint in rules["hints"]:
        could_be = _matches(words, hint["words"]) and (varied or not hint.get("varied"))
        if could_be and _share(values.str.contains(_verbose(hint["values"]))) > 0.5:
            return True
    if _share(_have_contacts(name, values)) > 0.5:
        return True
    if not varied:
        return False
    return _share(values.str.contains(_verbose(rules["values"]))) > 0.5 or _are_names(values)


def _have_contacts(name: str, values: pl.Series) -> pl.Series:
    """Whether each value holds contact details, such as an address or a telephone number."""
    if _matches(_words(name), _rules()["versions"]):
        values = values.str.replace_all(r"\d+(\.\d+){3}", "")
    return values.str.contains(_verbose(_rules()["contacts"]))


def _are_names(values: pl.Series) -> bool:
    """Whether enough of a column's values look like people's names."""
    short = values.str.contains(r"^\p{L}[\p{L}.'’-]*(,? [\p{L}.'’-]+){0,3}$")
    words = values.str.to_lowercase().str.extract_all(r"\p{L}+")
    known = words.list.eval(pl.element().is_in(_rules()["given_names"].split())).list.any()
    return _share(short & known) >= _LEAST_GIVEN_NAMES


def _distinct_texts(column: pl.Series) -> pl.Series:
    texts = _as_text(column.drop_nulls().unique(maintain_order=True)).str.strip_chars()
    return texts.str.strip_suffix(".0") if column.dtype.is_float() else texts


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(column.name, [None if value is None else str(value) for value in column.to_list()], pl.String)
    return column.cast(pl.String)


def _words(name: str) -> str:
    """A column's name as lower-case words: RecipientFirstName and recipient_first_name give `recipient first name`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def _matches(text: str, pattern: str) -> bool:
    return re.search(pattern, text, re.VERBOSE) is not None


def _verbose(pattern: str) -> str:
    return f"(?x){pattern}"


def _share(flags: pl.Series) -> float:
    return float(flags.sum()) / len(flags)


def _all(names: list[str]) -> str:
    return ", ".join(map(repr, names))


@cache
def _rules() -> dict[str, Any]:
    return read_toml(__package__, "identifiers.toml")
