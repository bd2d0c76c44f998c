"""Summarises past presidential elections, and fits who votes and for whom.

Usage: python tools/fit_elections.py DATA_FOLDER
"""

import sys
from pathlib import Path
from typing import Any

import polars as pl
from logits import fit_conditional, fit_on_2016
from surveys import CES_CREDIT, encode, rounded, save_summaries
from weighting import weighted_ces2016, weighted_ces2020

from manyfolk.features.election.presidential import DISTRICTS, STATES
from manyfolk.features.election.settings import DEMOCRATIC, REPUBLICAN, TURNOUT, VOTE

CREDITS = [
    "Shares of the vote: official returns, as compiled by FiveThirtyEight.",
    "National poll averages: FiveThirtyEight, CC BY 4.0. That of 2016 is computed from its adjusted polls.",
    "Turnout of eligible voters: M. McDonald, University of Florida Election Lab.",
    f"Regressions: the 2016 and 2020 {CES_CREDIT}",
]
TERMS = ["gender", "race", "age_group", "education", "income", "race x education", "party", "party x race"]
NO_VOTE = "I didn't / won't vote in this election"
UNSAID = [NO_VOTE, "I'm not sure", "Did not vote", "Not sure"]
NOMINEES = {"Hillary Clinton": 0, "Joe Biden": 0, "Donald Trump": 1}


def past_elections(folder: Path) -> dict[int, dict[str, Any]]:
    states = pl.read_csv(folder / "president_by_state.csv")
    districts = pl.read_csv(folder / "president_by_district.csv").with_columns(state="district")
    turnout, polls = pl.read_csv(folder / "turnout_by_state.csv"), pl.read_csv(folder / "poll_averages.csv")
    returns = pl.concat([states, districts], how="diagonal").join(turnout, ["year", "state"], "left")
    returns = returns.sort("year", pl.col("state").cast(pl.Enum([*STATES, *DISTRICTS])))
    elections = {}
    for (year,), rows in returns.group_by("year", maintain_order=True):
        votes, eligible = rows["total_votes"].to_numpy(), rows["voting_eligible_population"].to_numpy()
        elections[year] = {
            DEMOCRATIC: rounded(rows["dem_votes"].to_numpy() / votes, 5),
            REPUBLICAN: rounded(rows["rep_votes"].to_numpy() / votes, 5),
            "votes": votes.round(-3).tolist(),
            "turnout": rounded((votes / eligible)[: len(STATES)], 3),
        }
        for democratic, republican in polls.filter(year=year, state="US").select("dem_pct", "rep_pct").rows():
            elections[year]["poll"] = round(democratic / (democratic + republican), 4)
    return elections


def electors(folder: Path) -> dict[int, list[int]]:
    states = pl.read_csv(folder / "states.csv").sort("state")
    return {census: states[f"electoral_votes_{census}"].to_list() for census in (2010, 2020)}


def regressions(folder: Path) -> list[dict[str, Any]]:
    """Respondents have the weights behind us-adults, which hold nothing of the election that they help to forecast."""
    surveys = {
        2016: weighted_ces2016(folder, keep=["vote_intent_2016", "vote_2016", "turnout_validated"]),
        2020: weighted_ces2020(folder, keep=["vote_2020"]),
    }

    def choice(column: str) -> pl.Expr:
        said = pl.col(f"raw_{column}").cast(pl.String)
        return pl.when(~said.is_in(UNSAID)).then(said.replace_strict(NOMINEES, default=2))

    def fitted(measure: str, usable_from: int, year: int, what: str, answer: pl.Expr) -> dict[str, Any]:
        answered = surveys[year].with_columns(answer=answer.cast(pl.Int64)).drop_nulls("answer")
        codes = answered["answer"].to_numpy()
        if year == 2016:
            terms = fit_on_2016(codes, [*TERMS, "ideology"], answered)
        else:
            terms = fit_conditional(codes, TERMS, encode(answered), answered["weight"].to_numpy())
        centred = {term: rounded(values - values.mean(axis=0), 3) for term, values in terms.items()}
        name = f"{what} in the Cooperative Election Study {year}"
        return {"measure": measure, "usable_from": usable_from, "name": name, "terms": centred}

    return [
        fitted(VOTE, 2016, 2016, "choices before election day", choice("vote_intent_2016")),
        fitted(VOTE, 2020, 2016, "reported votes", choice("vote_2016")),
        fitted(VOTE, 2024, 2020, "reported votes", choice("vote_2020")),
        fitted(TURNOUT, 2016, 2016, "plans before election day", pl.col("raw_vote_intent_2016") == NO_VOTE),
        fitted(TURNOUT, 2020, 2016, "validated turnout", pl.col("raw_turnout_validated") == "No"),
    ]


def main(folder: Path) -> None:
    summaries = {
        "credits": CREDITS,
        "layout": "Lists run over the states by postal code, then Maine's and Nebraska's districts.",
        "elections": past_elections(folder / "elections"),
        "electors": electors(folder / "elections"),
        "regressions": regressions(folder),
    }
    save_summaries(summaries, "us_elections.json")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
