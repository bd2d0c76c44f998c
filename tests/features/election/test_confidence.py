"""How sure a poll may make a forecast, and what is left with none."""

import polars as pl
import pytest
from toy import one

import manyfolk
from manyfolk import InputError
from manyfolk.interviews.person import Person
from manyfolk.study.recorded import open_run

RACE = {"office": "mayor", "candidates": {"Ames": "a nurse.", "Bell": "a banker."}}


@pytest.fixture
def hold(run):
    return lambda election, **keys: run(**{"questions": {}, "model": "none", "election": RACE | election} | keys)


def ames(run):
    return one(run.table("winners"), option="Ames") | one(
        run.estimates, measure="vote", method="baseline", option="Ames"
    )


@pytest.fixture
def forecast(hold):
    return lambda first, second, **keys: ames(hold({"poll": {"Ames": first, "Bell": second}, **keys}))


def test_the_same_lead_among_the_decided_says_less_the_fewer_they_are(forecast):
    found = [forecast(3 * step, 2 * step) for step in (20, 18, 15, 10, 3)]
    chances, widths = [row["win_probability"] for row in found], [row["high"] - row["low"] for row in found]
    assert chances[0] == chances[1] > 0.97 and chances[1] > chances[2] > chances[3] > chances[4]
    assert widths[1] < widths[2] < widths[3] < widths[4]
    assert [row["share"] for row in found[:3]] == pytest.approx([0.6] * 3, abs=1e-4)
    assert 0.5 < chances[4] < 0.6 and found[4]["low"] < 0.3 and found[4]["high"] > 0.7


def test_a_lopsided_handful_decides_nothing_and_a_majority_of_everyone_does(forecast):
    assert forecast(14, 1)["win_probability"] < 0.75
    assert forecast(55, 10)["win_probability"] > 0.98


def test_fractions_and_percentages_are_one_poll(forecast):
    assert forecast(0.5, 0.42) == pytest.approx(forecast("50%", "42%"))
    assert forecast(0.15, 0.1) == pytest.approx(forecast(15, 10))


def test_a_stated_error_does_not_excuse_the_undecided(forecast):
    assert forecast(15, 10, error=1)["win_probability"] < 0.65


def test_a_tiny_poll_is_as_unsure_as_its_sample(forecast):
    """After 15 of 25, a flat prior gives an 84% chance of a majority."""
    assert forecast(60, 40, poll_size=25)["win_probability"] == pytest.approx(0.84, abs=0.04)
    assert forecast(60, 40, poll_size=5000) == forecast(60, 40)


def test_most_undecided_voters_follow_the_previous_result(forecast, tmp_path):
    (tmp_path / "last.csv").write_text("Ames,Bell\n3000,7000\n")
    found = forecast(6, 4, previous=str(tmp_path / "last.csv"))
    assert found["share"] == pytest.approx(0.09 + 0.85 * 0.3, abs=1e-3)


def test_a_national_poll_of_mostly_undecided_voters_leaves_the_college_open(tmp_path):
    changes = {"model": "none", "people.size": 2000, "election.poll": {"Democratic": 20, "Republican": 10}}
    run = manyfolk.Study("election-2024", changes).run(tmp_path / "run", progress=False)
    assert 0.5 < one(run.table("winners"), method="baseline", option="Democratic")["win_probability"] < 0.8
    assert "leaves 69% undecided" in repr(run)


def test_humans_who_do_not_set_the_level_do_not_narrow_it(hold, tmp_path):
    (tmp_path / "last.csv").write_text("Ames,Bell\n5800,4200\n")
    pl.DataFrame({"q": ["Ames", "Bell"] * 5}).write_csv(tmp_path / "humans.csv")
    humans, past = {"from": str(tmp_path / "humans.csv"), "answers": {"vote": "q"}}, str(tmp_path / "last.csv")
    alone, beside = ames(hold({"previous": past})), ames(hold({"previous": past}, humans=humans))
    assert beside["win_probability"] == pytest.approx(alone["win_probability"], abs=0.01)
    assert hold({}, humans=humans | {"anchor": 0}).table("winners").is_empty()


def test_humans_who_name_nobody_are_undecided_unless_they_stay_home(hold, tmp_path):
    def held(rest, **answers):
        rows = {"q": ["Ames"] * 130 + ["Bell"] * 70 + ["Not sure"] * rest, "goes": ["Yes"] * 200 + ["No"] * rest}
        pl.DataFrame(rows).write_csv(tmp_path / "humans.csv")
        humans = {"from": str(tmp_path / "humans.csv"), "answers": {"vote": "q", **answers}, "missing": ["Not sure"]}
        return ames(hold({}, humans=humans))["win_probability"]

    assert held(0) > 0.97 and held(700, turnout="goes") > 0.97
    assert held(700) < 0.85


def test_a_handful_of_humans_cannot_call_a_race(hold, tmp_path):
    (tmp_path / "humans.csv").write_text("q\nAmes\nAmes\nAmes\nAmes\n")
    with pytest.raises(InputError, match="only 4 respondents"):
        hold({}, humans={"from": str(tmp_path / "humans.csv"), "answers": {"vote": "q"}})


def test_with_nothing_to_go_on_there_is_no_forecast_and_nobody_votes(hold):
    later = {"glad": {"text": "Glad?", "options": ["Yes", "No"], "recall": ["vote"]}}
    run = hold({}, arms=["control", "drive"], timeline=[{"turnout": 5, "arms": "drive"}], questions=later)
    for table in ("estimates", "effects", "answers", "probabilities"):
        assert run.table(table).filter(pl.col("measure") != "glad").is_empty(), table
    assert all(run.table(table).is_empty() for table in ("winners", "regions", "seats"))
    assert "There is no forecast" in repr(run) and "There is no forecast" in run.report.read_text("utf-8")
    traced = Person(open_run(run.report.parent), 0, "control").trace()
    assert not {"turnout", "vote"} & {step.item.measure for step in traced}


def test_a_poll_alone_gives_votes_and_no_turnout(hold):
    run = hold({"poll": {"Ames": 57, "Bell": 38}})
    answers = run.table("answers")
    assert set(answers["measure"]) == set(run.estimates["measure"]) == {"vote"}
    assert (answers["answer"] == "Ames").mean() == pytest.approx(0.6, abs=0.03)
    assert "Nothing gives the turnout" in repr(run)


def test_a_given_turnout_holds_even_where_the_vote_is_the_raw_models(run):
    done = run(questions={}, election=RACE | {"turnout": 20})
    assert (done.table("answers").filter(measure="turnout")["answer"] == "Yes").mean() == pytest.approx(0.2, abs=0.03)
    assert set(done.estimates.filter(measure="vote")["method"]) == {"raw"} and "Turnout is 20%" in repr(done)


@pytest.mark.parametrize(
    ("election", "keys", "place", "mend"),
    [
        ({"poll": {"Ames": 12, "Bell": 9, "Undecided": 79}}, {}, "poll.Undecided", "Leave the undecided out"),
        ({"poll": {"Ames": 130, "Bell": 90}}, {}, "poll", "poll_size"),
        ({"poll_size": 40}, {}, "poll_size", "no poll"),
        ({"poll": {"Ames": 50, "Bell": 45}}, {"timeline": [{"turnout": 5}]}, "timeline[0].turnout", "election.turnout"),
    ],
)
def test_a_mistake_names_its_place_and_its_mend(hold, election, keys, place, mend):
    with pytest.raises(InputError) as caught:
        hold(election, **keys)
    assert place in str(caught.value) and mend in str(caught.value)
