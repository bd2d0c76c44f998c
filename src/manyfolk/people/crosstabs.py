"""Real answers that ship with the package: crosstabs of CES 2020, which `tools/tabulate_ces2020.py` makes."""

from functools import cache
from importlib.resources import files

import polars as pl

from manyfolk.core.errors import InputError, suggest
from manyfolk.core.randomness import generator
from manyfolk.people.allocation import shuffled_rows
from manyfolk.people.vocabulary import level_column

SHIPPED = "ces2020"
NAME = "the Cooperative Election Study 2020, raked to the census"
ATTRIBUTES = ("party", "race", "gender", "age_group", "education")


@cache
def _crosstabs() -> pl.DataFrame:
    return pl.read_parquet((files("manyfolk") / "data" / f"{SHIPPED}.parquet").read_bytes())


def shipped_questions() -> list[str]:
    return _crosstabs()["question"].unique(maintain_order=True).to_list()


def shipped_respondents(question: str) -> pl.DataFrame:
    """One row for each counted respondent: `ATTRIBUTES`, `answer`, and `weight`, the mean in that row's cell.

    The order is shuffled but fixed, so any prefix is a fair sample. Rows of two questions are not the same people.
    """
    cells = _crosstabs().filter(question=question)
    if cells.is_empty():
        raise InputError(f"{SHIPPED} has no question {question!r}. {suggest(question, shipped_questions())}")
    respondents = cells.select(
        *(pl.col(attribute).cast(level_column(attribute).dtype) for attribute in ATTRIBUTES),
        "answer",
        weight=pl.col("weight_sum").cast(pl.Float64) / pl.col("respondents"),
    )
    return respondents[shuffled_rows(cells["respondents"].to_numpy(), generator(SHIPPED, question))]
