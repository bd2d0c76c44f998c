"""Makes the shipped crosstabs of CES 2020. Run it after fit_us_adults.py, whose census margins it rakes to.

Usage: python tools/tabulate_ces2020.py DATA_FOLDER
"""

import sys
from pathlib import Path

import polars as pl
from surveys import CES_CREDIT, PACKAGE_DATA, read_aligned

from manyfolk.people.build import build_population
from manyfolk.people.crosstabs import ATTRIBUTES, SHIPPED
from manyfolk.people.raking import rake_to_census
from manyfolk.people.settings import PeopleSettings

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


def tabulate(ces: pl.DataFrame, question: str) -> pl.DataFrame:
    answer = pl.col(f"raw_{question}")
    return (
        ces.filter(answer.is_in(CANDIDATES) if question == "vote_2020" else answer.is_not_null())
        .group_by(pl.col(ATTRIBUTES).cast(pl.String), answer=answer)
        .agg(respondents=pl.len().cast(pl.Int32), weight_sum=pl.col("weight").sum().round(3))
        .sort(*ATTRIBUTES, "answer")
        .select(pl.lit(question).alias("question"), pl.all())
    )


def main(folder: Path) -> None:
    ces = read_aligned(folder / "surveys" / "ces2020.csv.gz", keep=QUESTIONS)
    ces = ces.with_columns(weight=rake_to_census(ces, build_population(PeopleSettings(), seed=0)))
    credit = f"Crosstabs of the 2020 {CES_CREDIT} The weights are manyfolk's, raked to the American Community Survey."
    pl.concat(tabulate(ces, question) for question in QUESTIONS).write_parquet(
        PACKAGE_DATA / f"{SHIPPED}.parquet", compression_level=19, metadata={"credit": credit}
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
