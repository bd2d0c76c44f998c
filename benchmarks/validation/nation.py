"""Sets us-adults and the shipped CES 2020 beside the weighted ANES 2020 and the states' votes.

Usage: python benchmarks/validation/nation.py DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.people.align import align
from manyfolk.people.build import build_population
from manyfolk.people.crosstabs import shipped_respondents
from manyfolk.people.files import read_table
from manyfolk.people.settings import PeopleSettings
from manyfolk.people.vocabulary import LEVELS

PEOPLE = 1_000_000
LEAN = (pl.col("party") == "Democrat").cast(int) - (pl.col("party") == "Republican").cast(int)
IDEOLOGY = pl.col("ideology").cast(pl.String).str.to_lowercase()
FIGURES = {
    "Democrat": pl.col("party") == "Democrat",
    "Republican": pl.col("party") == "Republican",
    **{f"Democratic lead, {race}": pl.when(race=race).then(LEAN) for race in LEVELS["race"]},
    "liberal": IDEOLOGY.str.ends_with("liberal"),
    "conservative": IDEOLOGY.str.ends_with("conservative"),
    "Hispanic": pl.col("race") == "Hispanic",
    "in work": pl.col("employment").is_in(["Full-time", "Part-time"]),
    "unemployed": pl.col("employment") == "Unemployed",
}


def mean(value: pl.Expr) -> pl.Expr:
    """The weighted mean where the value is known, in per cent."""
    return 100 * (value * pl.col("weight")).sum() / pl.col("weight").filter(value.is_not_null()).sum()


def figure(table: pl.DataFrame, value: pl.Expr) -> str:
    if not set(value.meta.root_names()) <= set(table.columns):
        return ""
    return f"{table.select(mean(value)).item():.1f}"


def main(folder: Path) -> None:
    usual, early = (build_population(PeopleSettings(size=PEOPLE, year=year), seed=0).table for year in (None, 2016))
    file = read_table(folder / "surveys" / "anes2020.csv.gz", key=())
    employment = file["employment"].cast(pl.String).replace({"Working now": "Full-time"})
    anes = align(file.with_columns(employment), usual, list(LEVELS))[0].with_columns(file["weight"])
    tables = {"us-adults": usual, "year: 2016": early, "ces2020": shipped_respondents("china_tariffs"), "ANES": anes}
    print("| per cent |", " | ".join(tables), "|")
    for name, value in FIGURES.items():
        print(f"| {name} |", " | ".join(figure(table, value) for table in tables.values()), "|")

    voters = file.select(answer=pl.col("vote_2020").cast(pl.String), weight="weight_post")
    biden = pl.when(pl.col("answer").is_in(["Joe Biden", "Donald Trump"])).then(pl.col("answer") == "Joe Biden")
    shares = (figure(table, biden) for table in (shipped_respondents("vote_2020"), voters))
    print("| Biden's share of the two-party vote | | |", " | ".join(shares), "|")
    returns = pl.read_csv(folder / "elections" / "president_by_state.csv")
    for year, people in ((2016, early), (2020, usual)):
        leads = people.group_by(pl.col("state").cast(pl.String)).agg(lead=mean(LEAN))
        states = returns.filter(year=year).join(leads, "state")
        margin = (states["dem_votes"] - states["rep_votes"]) / states["total_votes"]
        print(f"States' party lead and their margin in {year}: r = {np.corrcoef(states['lead'], margin)[0, 1]:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
