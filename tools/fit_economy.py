"""Summarises the US economy: its tax brackets, its household incomes, and its Okun and Phillips relations.

Usage: python tools/fit_economy.py DATA_FOLDER
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.special import ndtri
from surveys import save_summaries

from manyfolk.features.economy.relations import quarterly_relations

CREDITS = [
    "Series: FRED-QD, Federal Reserve Bank of St. Louis (McCracken and Ng 2020), modified ODC-BY 1.0.",
    "Brackets: 2024 federal income tax of a single filer, as compiled by Tax-Calculator, CC0 1.0.",
    "Incomes: a log-normal fitted to the 2019 percentiles of US Census Bureau table H-1.",
]
PERCENTILES = (20, 40, 60, 80, 95)
FIRST, LAST = 1960, 2019


def brackets(folder: Path) -> list[tuple[int, float]]:
    """The standard deduction is folded into the thresholds."""
    single = pl.read_csv(folder / "us_tax_brackets_2024.csv").filter(filing_status="single")
    return single.select(pl.col("lower_usd") + pl.col("standard_deduction_usd"), "rate").rows()


def incomes(folder: Path) -> dict[str, float]:
    year = pl.read_csv(folder / "us_household_income_quantiles.csv").row(
        by_predicate=pl.col("year") == LAST, named=True
    )
    sd, mean = np.polyfit(ndtri(np.array(PERCENTILES) / 100), np.log([year[f"p{p}"] for p in PERCENTILES]), 1)
    return {"log_mean": round(mean, 3), "log_sd": round(sd, 3)}


def series(folder: Path) -> dict[str, Any]:
    # The first year serves only for the next one's growth.
    year = pl.col("quarter").str.head(4).cast(int)
    table = pl.read_csv(folder / "us_macro_quarterly.csv").filter(year.is_between(FIRST - 1, LAST))
    gdp, jobless, prices = table.select("real_gdp", "unemployment_rate", "cpi").to_numpy().T
    found = quarterly_relations(gdp, jobless / 100, prices)
    per_cent = {"growth": found["okun"].x, "unemployment": found["phillips"].x, "inflation": found["phillips"].y}
    return {
        "years": [FIRST, LAST],
        "relations": {
            name: {key: round(getattr(line, key), 3) for key in ("slope", "intercept", "correlation")}
            for name, line in found.items()
        },
        "per_cent": {name: {"mean": round(x.mean(), 2), "sd": round(x.std(ddof=1), 2)} for name, x in per_cent.items()},
    }


def summarise(data: Path) -> dict[str, Any]:
    folder = data / "economy"
    return {"credits": CREDITS, "brackets": brackets(folder), "incomes": incomes(folder), **series(folder)}


if __name__ == "__main__":
    save_summaries(summarise(Path(sys.argv[1])), "us_economy.json")
