"""Names a table's columns, and keeps the second header row of a survey tool from being taken for a respondent."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import polars as pl

from manyfolk.core.reading import Unreadable
from manyfolk.core.settings import column_name
from manyfolk.people.cleaning import is_no_opinion, is_unfilled
from manyfolk.people.grids import HEADER_WITHIN
from manyfolk.people.labels import as_range, plain

Row = Sequence[str | None]

# What SurveyMonkey writes below a question that has one column.
_WHOLE_ANSWER = ("Response", "Open-Ended Response")
# The columns that Qualtrics adds to every export.
_QUALTRICS = {
    "startdate", "enddate", "recordeddate", "responseid", "responseset", "responsetype", "ipaddress", "finished",
    "progress", "duration(inseconds)", "distributionchannel", "userlanguage",
}  # fmt: skip
_NUMBER = r"^[-+]?[\d.,]+$"
_ASKS = "[?\uff1f\u061f]"
_QUESTION = re.compile(rf"\w\s*({_ASKS}|:$)|^(Please|Select|Choose|Enter|Indicate|Rate|Your) ")
_AMOUNT_IN_WORDS = re.compile(
    r"(?i)(about |around |~)?(\d+ ?\w*|no(ne)?|never|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|\w+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty([ -]?\w+)?)"
)
_MOST_DISTINCT = 0.5
"""The share of a closed question's answers that may differ from each other. Comments repeat too, but seldom."""
_ROWS_SAMPLED = 1000
_FEWEST_ROWS = 3


def distinct_names(names: Iterable[str]) -> list[str]:
    """Safe names for a table's columns. Two that differ only in case are refused."""
    names = list(map(column_name, names))
    if repeated := [name for name, times in Counter(map(str.casefold, names)).items() if times > 1]:
        raise Unreadable(f"two columns are called {repeated[0]!r}. Rename one.")
    return names


def split_header_row(cells: pl.DataFrame) -> int | None:
    """The index of the first of SurveyMonkey's two header rows, or None if the table has no such pair.

    The first row holds questions, and the second their options or statements.
    """
    rows = cells.head(HEADER_WITHIN + 1).rows()
    for place, (upper, lower) in enumerate(pairwise(rows)):
        if sum(map(bool, upper)) < 2:
            continue
        pairs = list(zip(upper, lower, strict=True))
        below_id = [own for name, own in pairs if name and plain(name) in ("respondentid", "collectorid")]
        marked = [column for column, (name, own) in enumerate(pairs) if name and own in _WHOLE_ANSWER]
        if any(cells[place + 2 :, column].is_in(_WHOLE_ANSWER).any() for column in marked):
            return None
        # One column headed "Response", below a title, is an ordinary header.
        is_ordinary = len(marked) == 1 and lower[marked[0]] == "Response" and all(lower) and all(upper)
        if marked and not is_ordinary:
            return place
        has_parts = any(own and not name for name, own in pairs)
        if below_id and not any(below_id) and has_parts:
            return place
    return None


def joined_names(upper: Row, lower: Row) -> list[str | None]:
    """Column names from SurveyMonkey's two header rows. A question with several columns gives "question - option"."""
    names: list[str | None] = []
    question = None
    for name, own, following in zip(upper, lower, [*upper[1:], "the end"], strict=True):
        question = name or question
        if own is None or own in _WHOLE_ANSWER or (name and following):
            names.append(name)
        else:
            names.append(f"{question} - {own}" if question else own)
    return names


def holds_questions(cells: pl.DataFrame) -> bool:
    """Whether the row below the names holds each column's question, as in Qualtrics' workbooks and older exports."""
    if cells.height < 2:
        return False
    names, texts = cells.row(0), cells.row(1)
    for name, text in zip(names, texts, strict=True):
        is_its_name = name and text and (plain(name) == plain(text) or re.fullmatch(r"V\d+", name))
        if is_its_name and plain(text) in _QUALTRICS:
            return True
    # If Qualtrics' own columns were deleted, the sign of such a row is text that could not be an answer in its column.
    above_numbers = set()
    questions = ordinary = 0
    for name, text, column in zip(names, texts, cells[2:_ROWS_SAMPLED], strict=True):
        answers = column.drop_nulls()
        numeric = len(answers) >= _FEWEST_ROWS and answers.str.contains(_NUMBER).all()
        if not text or _is_a_cell(text) or (answers == text).any() or (numeric and _is_amount(text)):
            ordinary += 1
            continue
        closed = 0 < answers.n_unique() <= _MOST_DISTINCT * len(answers) and not answers.str.contains(_ASKS).any()
        questions += bool((numeric or closed) and (_QUESTION.search(text) or plain(text) == plain(name)))
        if numeric:
            above_numbers.add(text)
    if ordinary:
        # A column that the researcher added has no question.
        return questions > ordinary
    return questions > 0 or len(above_numbers) > 1


def _is_a_cell(text: str) -> bool:
    """Whether a text has no words, or stands for no answer, as no question does."""
    return not re.search(r"[^\W\d]", text) or is_no_opinion(text) or is_unfilled(text)


def _is_amount(text: str) -> bool:
    """Whether a text is an amount in words, such as "5 or more" or "twenty", as a few people write among numbers."""
    return as_range(text) is not None or _AMOUNT_IN_WORDS.fullmatch(text) is not None
