"""The adults of the American Time Use Survey from 2012 to the 2016 election, in the labels of us-adults."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from surveys import read_aligned

from manyfolk.core.randomness import generator

ELECTION_DAY = "2016-11-08"
EDUCATION = {
    "< hs diploma": "No high school",
    "hs diploma": "High school",
    **dict.fromkeys(("some college", "associate degree"), "Some college"),
    "bachelor's degree": "College degree",
    **dict.fromkeys(("master's degree", "prof degree", "doctoral degree"), "Postgraduate"),
}
GSS_REASONS = {4: ["Retired"], 5: ["Student"], 6: ["Homemaker"], 7: ["Disabled", "Other"]}
"""The codes of `wrkstat` outside the labour force. Its "other" includes the disabled, and is taken to split evenly."""
GSS_AGES = {"18-29": (18, 29), "30-49": (30, 49), "50-64": (50, 64), "65+": (65, 120)}


@cache
def read_atus(folder: Path) -> pl.DataFrame:
    path = folder / "daily_life" / "atus_2012_2016_minutes.csv.gz"
    raw = pl.read_csv(path, infer_schema_length=None)
    race = pl.col("race").replace_strict({"White only": "White", "Black only": "Black"}, default="Other")
    hours = pl.col("full_part_time").replace_strict({"FT": "Full-time", "PT": "Part-time"}, default=None)
    seeking = pl.when(pl.col("labor_status").str.starts_with("unemployed")).then(pl.lit("Unemployed"))
    own = raw.select(
        "date",
        "age",
        pl.col("weight").cast(pl.Float64),
        pl.col("education").replace_strict(EDUCATION),
        race=pl.when(hispanic="yes").then(pl.lit("Hispanic")).otherwise(race),
        employment=pl.coalesce(hours, seeking),
    )
    atus = read_aligned(path).select("state", "region", "age_group", "gender", "income").hstack(own)
    atus = atus.filter(pl.col("age") >= 18, pl.col("date") < ELECTION_DAY)
    return atus.with_columns(pl.col("employment").fill_null(_reasons_for_not_working(folder, atus)))


def _reasons_for_not_working(folder: Path, atus: pl.DataFrame) -> pl.Series:
    """The ATUS extract gives none, so each adult gets that of a GSS respondent of their age and gender."""
    files = [folder / "questions" / "micro" / f"GSS_{year}.parquet" for year in (2008, 2010)]
    gss = pl.concat(pl.read_parquet(file, columns=["age", "gender", "wrkstat"]) for file in files)
    gss = gss.filter(pl.col("wrkstat").is_in(list(GSS_REASONS)))
    reasons, rng = np.full(atus.height, "", object), generator("reasons for not working")
    for band, (youngest, oldest) in GSS_AGES.items():
        for theirs, ours in (("Woman", "Female"), ("Man", "Male")):
            rows = (atus["age"].is_between(youngest, oldest) & (atus["gender"] == ours)).to_numpy()
            donors = rng.choice(gss.filter(age=band, gender=theirs)["wrkstat"].to_numpy(), rows.sum())
            reasons[rows] = [str(rng.choice(GSS_REASONS[code])) for code in donors]
    return pl.Series(reasons.tolist())
