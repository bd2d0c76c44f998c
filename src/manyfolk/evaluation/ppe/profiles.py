"""What is known of each respondent: the paper's twelve attributes, in the labels of us-adults where it has them."""

from pathlib import Path

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.core.resources import read_toml
from manyfolk.people.align import align, find_attribute
from manyfolk.people.labels import match_levels, same_name
from manyfolk.people.vocabulary import level_column

_ANES = read_toml(__package__, "anes.toml")
DESCRIBED = ("race", "gender", "age_group", "education", "income", "leaning", "ideology", "party")
"""The attributes that the model is told. Every word costs model time, so only the regressions get the rest."""
LOOKUP = ("party7", "ideo7")
"""The columns that hold party and ideology, as finely as the file gives them."""
_NOT_DESCRIBED = ("religion", "marital_status", "employment", "area", "region")


def read_profiles(file: pl.DataFrame, path: Path, notes: list[str]) -> pl.DataFrame:
    """A row of attributes for each respondent. What is missing or unmatched is added to `notes`."""
    known = file.with_columns(_from_anes_variables(file))
    columns = []
    for name in [name for name in DESCRIBED if name != "leaning"]:
        aligned, problems = align(known, level_column(name).to_frame(), [name])
        if name in ("party", "ideology") and not aligned.width:
            variable = _ANES["variables"]["party7" if name == "party" else name]
            raise InputError(
                f"{path.name}: {problems[0]} PPE needs it. Add the ANES's {variable}, or a column `{name}` in words."
            )
        columns += aligned.get_columns()
        notes += problems
    sources = dict(zip(LOOKUP, ("party", "ideology"), strict=True)) | {name: name for name in _NOT_DESCRIBED}
    for name, source in sources.items():
        given = find_attribute(known, name) if same_name(name, known.columns) else find_attribute(known, source)
        if given is None or given.is_null().all():
            notes.append(f"The respondents' file does not give {name}.")
        else:
            columns.append(given.cast(pl.String).alias(name))
    profiles = pl.DataFrame(columns)
    leaning = _leaning(profiles["party7"])
    return profiles.with_columns(leaning) if leaning.count() else profiles


def _from_anes_variables(file: pl.DataFrame) -> list[pl.Series]:
    """A column for each attribute that the file gives only under the name of its ANES variable."""
    columns = []
    for name, variable in _ANES["variables"].items():
        if find_attribute(file, name) is None and (found := same_name(variable, file.columns)):
            column = file[found].alias(name)
            labels = dict(enumerate(_ANES["codes"].get(name, ()), start=1))
            if labels and column.dtype.is_numeric():
                column = column.replace_strict(labels, default=None)
            elif labels:
                # One stray cell makes text of a column of codes. It is kept, so that a note names it.
                column = column.cast(pl.String).replace({str(code): label for code, label in labels.items()})
            columns.append(column)
    return columns


def _leaning(party: pl.Series) -> pl.Series:
    """The words for what each seven-point party says beyond Democrat, Independent or Republican."""
    points = _ANES["codes"]["party7"]
    words = pl.Series("leaning", [*map(_ANES["leaning"].get, points), None], pl.Enum(_ANES["leaning"].values()))
    # Index -1, for no match, lands on the null.
    return words.gather(match_levels(party, points, "leaning"))
