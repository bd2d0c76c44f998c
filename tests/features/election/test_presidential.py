"""The Electoral College, and what a forecast may know."""

from copy import deepcopy

import numpy as np
import polars as pl
import pytest
from toy import one

import manyfolk
from manyfolk.features.election import presidential

FORECAST_TABLES = ("people", "estimates", "regions", "winners", "seats", "answers", "probabilities", "prompts")


def partisan(prompt, options):
    """Backs its own party's candidate, wherever it stands among the options."""
    persona = prompt[prompt.rindex("I am") :] if "I am" in prompt else ""
    sides = {"Democrat": ("Biden", "Clinton", "Obama", "Democratic"), "Republican": ("Trump", "Romney", "Republican")}
    liked = [name for party, names in sides.items() if party in persona for name in names]
    weights = np.array([1 + 5 * any(name in option for name in liked) for option in options])
    return (weights / weights.sum()).tolist()


@pytest.fixture
def hold(server, tmp_path):
    server.probabilities = partisan

    def held(name, year=2020, **changes):
        usual = {"model": {"server": server.url, "name": "toy"}, "people.size": 4000, "people.describe": ["party"]}
        study = manyfolk.Study(f"election-{year}", usual | changes)
        return study.run(tmp_path / name, progress=False)

    return held


def forecast(run, table):
    rows = run.table(table)
    return rows.filter(pl.col("method") != "human") if "method" in rows.columns else rows


@pytest.mark.parametrize("year", [2016, 2020, 2024])
def test_nothing_from_election_day_or_later_reaches_the_forecast(hold, monkeypatch, year):
    # The model's own swing is slow to make up, so one year stands for all.
    changes = {} if year == 2020 else {"model": "none"}
    real = hold("real", year, **changes)
    summaries = deepcopy(presidential._summaries())
    for held, result in summaries["elections"].items():
        if int(held) >= year:
            result["Democratic"], result["Republican"] = result["Republican"], result["Democratic"]
            result["turnout"], result["votes"] = result["turnout"][::-1], result["votes"][::-1]
    for fit in summaries["regressions"]:
        if fit["usable_from"] > year:
            fit["terms"] = {}
    monkeypatch.setattr(presidential, "_summaries", lambda: summaries)
    changed = hold("changed", year, **changes)
    for table in FORECAST_TABLES:
        assert forecast(real, table).equals(forecast(changed, table)), table
    called = [one(run.table("scores"), method="baseline")["called"] for run in (real, changed)]
    assert called[0] == 51 - called[1] >= 45


def test_a_file_of_other_results_changes_only_the_scores(hold, tmp_path):
    (tmp_path / "upset.csv").write_text("state,Democratic,Republican\nTexas,900,100\nCalifornia,100,900\n")
    runs = [
        hold(name, model="none", **{"election.results": source})
        for name, source in (("official", "official"), ("upset", str(tmp_path / "upset.csv")), ("future", None))
    ]
    assert all(forecast(runs[0], "regions").equals(forecast(run, "regions")) for run in runs[1:])
    assert runs[1].table("scores").select("regions", "called").rows() == [(2, 0)]
    assert one(runs[2].validity, measure="vote")["claim"] == "unvalidated"


@pytest.mark.parametrize(
    ("year", "texas", "democratic"), [(2016, 38, 232), (2020, 38, 306), (2024, 40, 226), (2028, 40, None)]
)
def test_each_year_has_its_apportionment_and_the_real_votes_give_the_real_college(year, texas, democratic):
    electors = presidential.electors(year)
    assert (sum(electors.values()), electors["TX"], electors["ME"], electors["NE-2"]) == (538, texas, 2, 1)
    if democratic:
        returns = presidential.official(year).returns
        won = [region for region, votes in zip(returns.regions, returns.votes, strict=True) if votes.argmax() == 0]
        assert sum(electors[region] for region in won) == democratic


def test_states_err_together_so_the_college_spreads_widely(hold):
    run = hold("run", model="none")
    states = run.table("regions").filter(method="baseline", option="Democratic")
    chances, seats = states["win_probability"].to_numpy(), states["seats"].to_numpy()
    totals = run.table("seats").filter(option="Democratic")
    mean = totals["seats"].dot(totals["probability"])
    assert mean == pytest.approx(chances @ seats)
    variance = ((totals["seats"] - mean) ** 2).dot(totals["probability"])
    assert variance > 1.5 * (chances * (1 - chances)) @ seats**2, "hardly more than independent states would give"
    winner = one(run.table("winners"), method="baseline", option="Democratic")
    assert winner["win_probability"] == pytest.approx(totals.filter(pl.col("seats") >= 270)["probability"].sum())
    assert 0.97 < states["tipping_probability"].sum() <= 1 + 1e-9
    shares = dict(states.select("region", "share").rows())
    assert shares["ME-1"] > shares["ME"] > shares["ME-2"] and shares["NE-2"] > shares["NE"] > shares["NE-3"]


def test_changed_people_move_the_vote_though_the_poll_stays(hold):
    arizona = {"model": "none", "people.state": "AZ", "people.size": 20_000}
    usual, changed = (
        hold("usual", **arizona),
        hold("more", **arizona, **{"people.margins": {"race": {"Hispanic": "+10"}}}),
    )
    before, after = (one(run.estimates, method="baseline", option="Democratic") for run in (usual, changed))
    assert 0.005 < after["estimate"] - before["estimate"] < 0.05
    assert one(changed.validity, measure="vote")["claim"] == "unvalidated"


def test_a_subgroup_keeps_its_own_vote_and_a_file_of_it_alone_is_refused(hold, tmp_path):
    run = hold("where", model="none", **{"people.where": "party = 'Republican'"})
    assert one(run.estimates, method="baseline", option="Democratic")["estimate"] < 0.15
    run.table("people").write_csv(tmp_path / "republicans.csv")
    with pytest.raises(manyfolk.InputError, match="party is only 'Republican'"):
        hold("file", model="none", **{"people.from": str(tmp_path / "republicans.csv")})


def test_votes_told_after_the_election_make_no_forecast_of_it(hold):
    vote = {"column": "vote_2020", "recode": {"Joe Biden": "Democratic", "Donald Trump": "Republican"}}
    run = hold("run", model="none", humans={"from": "ces2020", "anchor": 200, "answers": {"vote": vote}})
    card = one(run.validity, measure="vote")
    assert card["claim"] == "unvalidated" and "after the election" in card["reason"]


def test_blind_the_model_reads_no_name_and_no_year(hold):
    timeline = [{"tell": "Biden spoke about 2020 in Ohio."}]
    run = hold("blind", timeline=timeline, **{"election.blind": True})
    prompts = "\n".join(run.table("prompts")["prompt"])
    assert "The Democratic candidate spoke about this year" in prompts
    assert not [word for word in ("Biden", "Trump", "Clinton", "Romney", "2020", "2016") if word in prompts]
    assert "With the year and names hidden" in repr(run)
