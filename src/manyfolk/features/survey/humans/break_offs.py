"""Distinguishes respondents who left a survey before a question from those who saw it and ticked nothing."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags
from manyfolk.people.files import SurveyFile
from manyfolk.people.labels import plain
from manyfolk.people.numbers import lenient_numbers

# REDCap marks its boxes as unticked, and its forms as incomplete, even for people who never saw them.
REDCAP_BOX = re.compile(r"___\w+$|\(choice=.+\)$")
_REDCAP_STATUS = re.compile(r"_complete$|^Complete\?")
_NEARLY_ALL = 0.9


def broke_off(columns: Sequence[str], answered: Flags, file: SurveyFile) -> Flags:
    """Flags the respondents who seem to have left before this question, since they answered nothing after it."""
    names = file.written.columns
    later = [name for name in names[max(map(names.index, columns)) + 1 :] if not _REDCAP_STATUS.search(name)]
    filled = [_is_filled(file, name) for name in later]
    finished = _finished(file)
    if finished is not None:
        # A column that nobody lacks was filled in by the survey tool.
        asked = [own for own in filled if not own.all()]
        return ~finished & ~np.any([np.zeros_like(answered), *asked], axis=0)
    if not any(own[answered].sum() >= _NEARLY_ALL * answered.sum() for own in filled):
        return np.zeros_like(answered)
    return np.asarray(~np.any(filled, axis=0))


def _is_filled(file: SurveyFile, column: str) -> Flags:
    written = file.as_written(column)
    if REDCAP_BOX.search(column):
        return written.is_in(["1", "Checked"]).fill_null(False).to_numpy()
    return (written.is_not_null() & ~written.is_in(["NA"])).to_numpy()


def _finished(file: SurveyFile) -> Flags | None:
    """Flags the respondents who finished, by the survey tool's own column. None if the file has no such column."""
    for column in file.written.columns:
        names = {plain(column), plain(file.questions.get(column, ""))}
        if "finished" in names:
            labels = file.rows[column].cast(pl.String).str.to_lowercase()
            return ~labels.is_in(["false", "0", "no"]).fill_null(False).to_numpy()
        if "progress" in names and lenient_numbers(file.rows[column]).max() == 100:
            return (lenient_numbers(file.rows[column]) == 100).fill_null(True).to_numpy()
    return None
