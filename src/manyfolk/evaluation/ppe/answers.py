"""Reads each respondent's answers, and codes them as PPE's options."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.core.errors import InputError
from manyfolk.core.reading import read_json, reading
from manyfolk.evaluation.ppe.questions import REFUSED, PpeQuestion, count_defect, sample_size
from manyfolk.people.cleaning import note_left_out
from manyfolk.people.files import require_column
from manyfolk.people.labels import plain, quoted

_MOST_UNMAPPED = 0.02

Answers = Mapping[str, Ints]
"""For each question's code, an array of each respondent's answer: its index among the offered options, or -1."""


def read_answers(
    questions: Sequence[PpeQuestion], file: pl.DataFrame, path: Path, notes: list[str], fewest: int
) -> Answers:
    """Codes the answers in `file`, which is `path` as `read_table` gives it. Each question needs `fewest` answers."""
    columns = {question.code: require_column(file, question.code, path, ()) for question in questions}
    stored = _without_labels(path, list(columns.values()), file)
    codebook = _codebook(path)
    answers = {}
    for question in questions:
        column = stored[columns[question.code]]
        merged = _merged_codes(column, question, codebook.get(column.name, {}))
        unmapped = column.filter(column.is_not_null() & merged.is_null())
        strays = quoted(unmapped.unique().sort())
        if len(unmapped) > _MOST_UNMAPPED * column.count():
            raise InputError(
                f"{path.name}: the column {column.name} holds {strays}, which the question's merge_mapping cannot "
                f"place. Give the ANES's own codes, or put {_codebook_file(path).name} beside the file, in the form "
                f'{{"columns": {{"{column.name}": {{"labels": [...], "codes": [...]}}}}}}.'
            )
        if len(unmapped):
            note_left_out(notes, question.code, len(unmapped), f"nothing maps {strays}")
        places = {code: place for place, code in enumerate(question.offered)}
        answers[question.code] = merged.replace_strict(places, default=-1).fill_null(-1).to_numpy()
        if np.sum(answers[question.code] >= 0) < fewest:
            raise InputError(
                f"{path.name}: fewer than {fewest} respondents answered {question.code}. Add respondents, or "
                "remove the question."
            )
    notes.append(_against_counts(questions, answers, file.height))
    return answers


def _without_labels(path: Path, columns: list[str], file: pl.DataFrame) -> pl.DataFrame:
    """The columns as codes, which PPE maps. `read_table` puts Stata's and SPSS's labels in their place."""
    if path.suffix.casefold() not in (".dta", ".sav"):
        return file
    import pyreadstat

    read: Any = pyreadstat.read_dta if path.suffix.casefold() == ".dta" else pyreadstat.read_sav
    return read(path, usecols=columns, output_format="polars")[0].fill_nan(None)


def _codebook_file(path: Path) -> Path:
    return path.with_name(f"{Path(path.name.removesuffix('.gz')).stem}.codebook.json")


def _codebook(path: Path) -> dict[str, dict[str, int]]:
    """For each column, the ANES code of each label."""
    file = _codebook_file(path)
    if not file.is_file():
        return {}
    with reading(file):
        codebook = read_json(file)
    try:
        return {
            name: dict(zip(map(plain, column["labels"]), map(int, column["codes"]), strict=True))
            for name, column in codebook["columns"].items()
            if "codes" in column
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        advice = "It is JSON whose `columns` give each column's `labels`, and as many `codes`."
        raise InputError(f"{file.name} cannot be read ({error!r}). {advice}") from None


def _merged_codes(column: pl.Series, question: PpeQuestion, codebook: Mapping[str, int]) -> pl.Series:
    """Each value's option code. A value is read as a codebook's label, an ANES code or an option's own words."""
    meanings = {plain(option): code for option, code in zip(question.options, question.options_code, strict=False)}
    meanings |= {str(code): merged for code, merged in question.merge_mapping.items()}
    meanings |= {label: meanings[str(code)] for label, code in codebook.items() if str(code) in meanings}
    values = column.cast(pl.String)
    # The ANES's negative codes all mean no answer, and merge_mapping lists only those that its authors met.
    found = {
        value: meanings.get(plain(value), REFUSED if value.startswith("-") else None)
        for value in values.drop_nulls().unique()
    }
    return values.replace_strict(found, default=None, return_dtype=pl.Int64)


def _against_counts(questions: Sequence[PpeQuestion], answers: Answers, respondents: int) -> str:
    """A note on whether the coded answers reproduce the counts that the question file gives."""
    size = sample_size(questions)
    if size != respondents:
        return f"The question file has no counts for {respondents:,} respondents, so nothing checks their coding."
    sound = [question for question in questions if not count_defect(question, size)]
    differing = []
    for question in sound:
        counted = dict(zip(question.options_code, question.answer or (), strict=False))
        found = np.bincount(answers[question.code] + 1, minlength=len(question.offered) + 1)[1:]
        if found.tolist() != [counted[code] for code in question.offered]:
            differing.append(question.code)
    agree = f"The respondents reproduce {len(sound) - len(differing)} of the {len(sound)} sound sets of counts exactly."
    return f"{agree} Check the coding of {', '.join(differing)}." if differing else agree
