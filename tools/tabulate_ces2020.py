"""Makes the shipped crosstabs of CES 2020, under the weights that us-adults is fitted with.

Usage: python tools/tabulate_ces2020.py DATA_FOLDER
"""

import sys
from itertools import combinations
from pathlib import Path

import polars as pl
from surveys import CES_CREDIT, PACKAGE_DATA
from weighting import weighted_ces2020

from manyfolk.people.crosstabs import ATTRIBUTES, SHIPPED

QUESTIONS = (
    "ban_assault_rifles",
    "increase_border_patrols",
    "china_tariffs",
    "decrease_police",
    "trump_approval",
    "national_economy",
    "vote_2020",
)
CANDIDATES = ("Joe Biden", "Donald Trump")
CREDIT = (
    f"Crosstabs of the 2020 {CES_CREDIT} The weights are manyfolk's, raked to the American Community Survey, "
    "the American Time Use Survey, the American National Election Studies 2020 and the 2016 election's result."
)


def answer_to(question: str) -> pl.Expr:
    """A respondent's answer, or null. Only a vote for one of the two candidates counts."""
    answer = pl.col(f"raw_{question}").cast(pl.String)
    if question == "vote_2020":
        return pl.when(answer.is_in(CANDIDATES)).then(answer)
    return answer


def tabulate(ces: pl.DataFrame, attributes: tuple[str, ...], **answers: pl.Expr) -> pl.DataFrame:
    return (
        ces.select(pl.col(attributes).cast(pl.String), "weight", **answers)
        .drop_nulls(list(answers))
        .group_by(*attributes, *answers)
        .agg(respondents=pl.len().cast(pl.Int32), weight_sum=pl.col("weight").sum().round(3))
        .sort(*attributes, *answers)
    )


def save(tables: list[pl.DataFrame], name: str) -> None:
    pl.concat(tables).write_parquet(PACKAGE_DATA / f"{name}.parquet", compression_level=19, metadata={"credit": CREDIT})


def main(folder: Path) -> None:
    ces = weighted_ces2020(folder, keep=QUESTIONS)
    singles = [
        tabulate(ces, ATTRIBUTES, answer=answer_to(question)).select(pl.lit(question).alias("question"), pl.all())
        for question in QUESTIONS
    ]
    pairs = [
        tabulate(ces, ("party",), first=answer_to(first), second=answer_to(second)).with_columns(
            first_question=pl.lit(first), second_question=pl.lit(second)
        )
        for first, second in combinations(QUESTIONS, 2)
    ]
    save(singles, SHIPPED)
    save(pairs, f"{SHIPPED}_pairs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
