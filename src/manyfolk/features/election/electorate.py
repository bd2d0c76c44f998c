"""The electorate that polls and results describe, which may differ from the people that a study simulates."""

import numpy as np
import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.features.election.study import ElectionStudy
from manyfolk.people.align import standard_codes
from manyfolk.people.build import as_usual
from manyfolk.people.conditions import names_in
from manyfolk.people.labels import quoted
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.vocabulary import LEVELS

_PLACES = {"state", "region"}
_ENOUGH_TO_TELL = 200


def electorate_of(study: ElectionStudy, people: pl.DataFrame) -> PeopleSettings:
    """The settings that build the electorate.

    For the Electoral College it is the nation as it is. Any other race keeps the study's margins, except signed ones.
    """
    election, settings = study.election, study.people
    assert election
    if election.whole_electorate and not settings.where:
        raise InputError("This is for people picked by `people.where`. Remove it.", ("election", "whole_electorate"))
    if election.college:
        return as_usual(settings).model_copy(update={"where": settings.where if election.whole_electorate else None})
    # As with `people.state`, to pick a state is to say where the race is held, unless the race has several.
    picks_the_place = _picked_by(settings, people) <= _PLACES - {(election.regions or "").casefold()}
    where = settings.where if election.whole_electorate or picks_the_place else None
    return settings.model_copy(update={"margins": settings.plain_margins, "where": where})


def differences(settings: PeopleSettings, electorate: PeopleSettings, people: pl.DataFrame) -> set[str]:
    """The columns, in lower case, by which the people were picked or changed from the electorate."""
    picked = _picked_by(settings, people) if settings.where != electorate.where else set()
    return picked | {name.casefold() for name in settings.signed_margins}


def check_is_a_nation(electorate: pl.DataFrame) -> None:
    """Refuses people who are plainly a subgroup, as a pool or a file may be with no `where` to say so."""
    for name in ("party", "race", "gender", "age_group"):
        levels = LEVELS[name]
        counts = np.bincount(standard_codes(electorate, name), minlength=len(levels) + 1)[:-1]
        present = [level for level, count in zip(levels, counts, strict=True) if count]
        if counts.sum() >= max(_ENOUGH_TO_TELL, 0.9 * electorate.height) and len(present) <= max(len(levels) // 3, 1):
            raise InputError(
                f"These people's {name} is only {quoted(present)}, and the states' results are of all voters. "
                "Start from all adults, and pick the subgroup with `people.where`.",
                ("people", "from"),
            )


def _picked_by(settings: PeopleSettings, people: pl.DataFrame) -> set[str]:
    """The columns, in lower case, that `people.where` names."""
    return set(map(str.casefold, names_in(settings.where or ""))) & set(map(str.casefold, people.columns))
