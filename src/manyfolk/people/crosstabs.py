"""Real answers that ship with the package: crosstabs of CES 2020, which `tools/tabulate_ces2020.py` makes."""

from functools import cache
from importlib.resources import files

import polars as pl

from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import generator
from manyfolk.people.allocation import shuffled_rows
from manyfolk.people.us_summaries import CES
from manyfolk.people.vocabulary import level_column

SHIPPED = "ces2020"
NAME = f"{CES} 2020, weighted to the nation"
ATTRIBUTES = ("party", "race", "gender", "age_group", "education")


@cache
def _crosstabs(name: str = SHIPPED) -> pl.DataFrame:
    return pl.read_parquet((files("manyfolk") / "data" / f"{name}.parquet").read_bytes())


def shipped_questions() -> list[str]:
    return _crosstabs()["question"].unique(maintain_order=True).to_list()


def shipped_respondents(question: str) -> pl.DataFrame:
    """One row for each counted respondent: `ATTRIBUTES`, `answer`, and `weight`, the mean in that row's cell.

    The order is shuffled but fixed, so any prefix is a fair sample. Rows of two questions are not the same people.
    """
    _check_shipped(question)
    cells = _crosstabs().filter(question=question)
    respondents = cells.select(
        *(pl.col(attribute).cast(level_column(attribute).dtype) for attribute in ATTRIBUTES),
        "answer",
        weight=pl.col("weight_sum").cast(pl.Float64) / pl.col("respondents"),
    )
    return respondents[shuffled_rows(cells["respondents"].to_numpy(), generator(SHIPPED, question))]


def shipped_pairs(first: str, second: str) -> pl.DataFrame:
    """The respondents who answered both questions, counted by `party` and by their answers, `first` and `second`.

    The other columns are `respondents` and `weight_sum`. Everyone has a party, so the whole sample's crosstab is the
    sum over parties. A question paired with itself has only cells of equal answers.
    """
    _check_shipped(first)
    _check_shipped(second)
    pairs = _crosstabs(f"{SHIPPED}_pairs")
    if first == second:
        cells = _crosstabs().filter(question=first).with_columns(first="answer", second="answer")
    else:
        cells = pairs.filter(first_question=first, second_question=second)
        if cells.is_empty():
            turned = pairs.filter(first_question=second, second_question=first)
            cells = turned.with_columns(first="second", second="first")
    cells = cells.group_by("party", "first", "second").agg(pl.sum("respondents", "weight_sum"))
    return cells.sort("party", "first", "second").with_columns(pl.col("party").cast(level_column("party").dtype))


def _check_shipped(question: str) -> None:
    if question not in shipped_questions():
        raise InputError(f"{SHIPPED} has no question {question!r}. {suggest(question, shipped_questions())}")
