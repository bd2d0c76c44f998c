"""Applies a study's `recode`, and words the advice to write one.

No advice says what a label should become: "Unlikely" is nearest in spelling to "Likely".
"""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import polars as pl

from manyfolk.core.errors import InputError, Key
from manyfolk.people.labels import plain, quoted


def how_to_recode(column: str, target: str = "option") -> str:
    """The advice to write a recode, as the end of a sentence in an error message."""
    return (
        f"say which {target} each of the column's labels stands for: "
        f"{{column: {column!r}, recode: {{LABEL: {target.upper()}, ...}}}}."
    )


def check_targets(recode: Mapping[str, str], valid: Sequence[str], key: Key) -> None:
    """Refuses a recode into a label that the study does not have."""
    for old, new in recode.items():
        if plain(new) not in map(plain, valid):
            raise InputError(f"{new!r} is not in the study. Choose from {quoted(valid, 20)}.", (*key, "recode", old))


def recoded(given: pl.Series, recode: Mapping[str, str], valid: Sequence[str], key: Key) -> pl.Series:
    """The column as text, with the labels that `recode` names replaced."""
    check_targets(recode, valid, key)
    labels = given.cast(pl.String)
    found = {label: plain(label) for label in labels.drop_nulls().unique().sort()}
    known = set(map(plain, [*recode, *valid]))
    unused = [label for label, spelling in found.items() if spelling not in known]
    for old in recode:
        if plain(old) in found.values():
            continue
        if near := get_close_matches(old, unused, cutoff=0.8):
            raise InputError(
                f"The column {given.name!r} has no {old!r}, and nothing recodes its {near[0]!r}. Spell the labels as "
                "the file does, and check what each stands for.",
                (*key, "recode", old),
            )
    renames = {plain(old): new for old, new in recode.items()}
    return labels.replace({label: renames.get(spelling, label) for label, spelling in found.items()})
