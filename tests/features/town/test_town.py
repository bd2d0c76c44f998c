"""Whole runs of a town, on the toy model."""

import numpy as np
import polars as pl
import pytest
from toy import one
from toy_town import PLAN

from manyfolk.interviews.person import Person
from manyfolk.study.recorded import open_run

TIGER = "A tiger is loose downtown."


def mean(run, measure, table="estimates", **keys):
    return one(
        run.table(table).filter(pl.col("method") != "human"), **{"measure": measure, "option": "mean", "time": 0} | keys
    )["estimate"]


def arms(**steps):
    timeline = [step | {"arms": [arm]} for arm, step in steps.items()]
    return {"arms": ["control", *steps], "timeline": [*timeline, {"live": "1 day"}]}


def test_an_ordinary_day_adds_up_and_nobody_teleports(town):
    run = town(model="none")
    episodes, trips = run.table("episodes"), run.table("trips").drop_nulls("arrive")
    ends = pl.col("start").shift(-1).over("person").fill_null(pl.datetime(2023, 9, 14, 4))
    asleep = episodes.with_columns(long=(ends - pl.col("start")).dt.total_seconds() / 60).filter(activity="sleep")[
        "long"
    ]
    assert asleep.sum() / 1500 == pytest.approx(mean(run, "asleep"), abs=0.01)
    assert mean(run, "trips") == pytest.approx(trips["failure"].null_count() / 1500)
    moved = episodes.select(pl.col("place") != pl.col("place").shift().over("person"))
    assert not moved.to_series().any()
    assert (trips["arrive"] > trips["depart"]).all() and trips.filter(mode="walk")["co2_grams"].sum() == 0
    cards = run.validity.drop_nulls("mean_error")
    assert cards.height == 6 and cards["mean_error"].max() < 0.15
    assert cards.filter(pl.col("measure") != "trip_km")["variance_ratio"].is_between(0.7, 1.3).all()
    assert trips["metres"].median() == pytest.approx(7300, rel=0.2)
    assert not (run.report.parent / ".checkpoints").exists()


def test_people_keep_their_habits_and_rest_on_weekends_and_holidays(town):
    run = town(model="none", start="2023-08-31", timeline=[{"live": "5 days"}])
    thursday, friday, saturday, sunday, labor_day = (mean(run, "working", time=day) for day in range(5))
    assert max(saturday, sunday, labor_day) < min(thursday, friday) / 2
    trips = run.table("days").pivot("day", index="person", values="trips")
    assert 0.3 < np.corrcoef(trips["0"], trips["1"])[0, 1] < 0.9
    assert "Labor Day" in run.report.read_text("utf-8")
    assert mean(run, "trips", time=4) < 0.95 * mean(run, "trips", time=2)


def test_most_people_work_on_a_minor_holiday(town):
    run = town(model="none", start="2023-10-08", timeline=[{"live": "3 days"}])
    sunday, columbus_day, tuesday = (mean(run, "working", time=day) for day in range(3))
    assert 0.6 < (columbus_day - sunday) / (tuesday - sunday) < 0.95


def test_a_text_does_what_the_model_makes_of_it(town):
    texts = {"danger": TIGER, "film": "A film is on tonight.", "free": "All buses are free."}
    run = town(**arms(**{arm: {"tell": text} for arm, text in texts.items()}, rain={"weather": "It is pouring."}))
    change = {
        arm: mean(run, "trips", "effects", arm=arm) / mean(run, "trips", arm="control") for arm in (*texts, "rain")
    }
    assert -0.5 < change["danger"] < -0.2 < change["rain"] < -0.03 and change["film"] == 0
    assert one(run.effects, measure="mode", option="bus", arm="free")["estimate"] > 0
    assert mean(run, "fear", "effects", arm="danger") > 0.1
    assert "covers simulation noise only" in repr(run)


def test_a_warning_at_noon_sends_people_home(town):
    run = town(
        arms=["control", "told"],
        timeline=[{"live": "7 hours"}, {"tell": TIGER, "arms": ["told"]}, {"live": "30 minutes"}],
    )
    homeward = run.table("trips").filter(pl.col("depart").dt.hour() >= 11, purpose="home")["arm"]
    assert (homeward == "told").sum() > 3 * (homeward == "control").sum() > 0
    early = run.table("trips").filter(pl.col("depart").dt.hour() < 10).partition_by("arm", include_key=False)
    assert early[0].equals(early[1])


def test_households_leave_together_and_a_shelter_fills(town):
    shelter = {"do": "go to a shelter", "places": "kind = 'school'", "capacity": 40, "lasts": "6 hours"}
    run = town(
        worlds={"town": {"activities": {"shelter": shelter}}},
        **arms(flee={"tell": "Flee."}, cover={"tell": "Take cover."}),
    )
    trips = run.table("trips").join(run.table("residents"), on="person")
    left = trips.filter(purpose="leave")
    assert left["arm"].unique().to_list() == ["flee"] and left.height == pytest.approx(0.58 * 1500, rel=0.12)
    assert left.group_by("household").agg(pl.col("depart", "destination").n_unique())[
        "depart", "destination"
    ].max().row(0) == (1, 1)
    assert left.height == run.table("residents").filter(pl.col("household").is_in(left["household"].implode())).height
    assert mean(run, "at_home", "effects", arm="flee") < -400
    sheltered = trips.filter(purpose="shelter")
    counts = sheltered.filter(pl.col("failure").is_null())["destination"].value_counts()["count"]
    assert 35 < counts.max() <= 40 and "there was no room" in sheltered["failure"]
    assert (
        trips.filter(pl.col("origin").is_in(sheltered["destination"].implode()), arm="cover", purpose="home").height
        >= counts.sum()
    )
    assert "nine in ten after" in repr(run)


def test_closing_places_and_streets_and_editing_people(town):
    usual = town(model="none")
    street = usual.table("places")["street"].drop_nulls().mode().sort()[0]
    steps = {
        "shut": {"close": {"places": "kind in ('shop', 'service')"}},
        "road": {"close": street},
        "retired": {"set": {"employment": "Retired"}},
        "carless": {"set": {"has_car": "no"}, "who": "hunger > 0"},
    }
    run = town(model="none", **arms(**steps))
    trips = run.table("trips").join(run.table("places"), left_on="destination", right_on="place")
    assert trips.filter(arm="shut", kind="shop").is_empty() and not trips.filter(arm="control", kind="shop").is_empty()
    assert not run.table("trips").filter(arm="road").drop("arm").equals(usual.table("trips").drop("arm"))
    assert mean(run, "working", arm="retired") < mean(run, "working", arm="control") / 4
    assert one(run.effects, measure="mode", option="car", arm="carless")["high"] < -0.2


def test_a_poster_reaches_those_who_come_and_a_survey_draws_on_it(town):
    poster = {"tell": "Bikes are great.", "at": "kind = 'shop'", "lasts": "8 hours", "arms": ["poster"]}
    questions = {
        "bikes": {"text": "Are bikes great things?", "options": ["For", "Against"]},
        "day": {"text": "How was your day?", "type": "text", "sample": 20},
    }
    timeline = [
        poster,
        {"set": {"gender": "Male"}, "who": "person < 10"},
        {"live": "10 hours"},
        {"ask": ["bikes", "day"]},
    ]
    run = town(
        arms=["control", "poster"], worlds={"town": {"residents": 20_000}}, timeline=timeline, questions=questions
    )
    read = run.table("memories").filter(pl.col("text").str.contains("Bikes"), kind="event")
    shops = run.table("places").filter(kind="shop")["place"].implode()
    visitors = run.table("episodes").filter(pl.col("place").is_in(shops), arm="poster")["person"]
    assert read["person"].is_unique().all() and set(read["person"]) < set(visitors) and read.height > 40
    effect = one(run.effects, measure="bikes", option="For", method="raw")["estimate"]
    assert effect == pytest.approx(read.height / 1500 * (20 / 21 - 0.5), rel=0.15)
    assert run.table("texts")["prompt"].str.contains(r"On Wednesday at \d\d:\d\d, I went").any()
    went_out = run.table("trips").select("arm", "person", out=True).unique()
    texts = run.table("texts").join(went_out, on=["arm", "person"], how="left")
    assert texts.filter(pl.col("out").is_null())["prompt"].str.contains("stayed indoors").all()
    assert not texts.filter("out")["prompt"].str.contains("stayed indoors").all()
    folder = open_run(run.report.parent)
    (traced,) = Person(folder, read["person"][-1], "poster").trace()
    assert "Bikes are great" in traced.prompts[0][0] and traced.prompts[0][1]
    assert all("a man" in next(Person(folder, number).trace()).prompts[0][0] for number in range(3))
    assert run.talk(read["person"][-1], arm="poster").ask("Seen any bikes?")


@pytest.mark.parametrize("plan", [PLAN, "I have no plans."])
def test_a_spotlight_persons_plan_decides_their_day(town, server, plan):
    server.text = lambda _: plan
    run = town(people={"size": 6, "describe": ["gender"]}, spotlight="all")
    plans, episodes = run.table("plans"), run.table("episodes").join(run.table("places"), on="place")
    assert run.table("memories").filter(pl.col("text").str.starts_with("Today I"), kind="thought").height == 6
    if plan != PLAN:
        assert plans["missing"].count() == 6
        return
    running = episodes.filter(activity="exercise")
    # For someone who gets up after nine, the plan's 09:00 is in the evening.
    up_by_nine = episodes.filter(pl.col("activity") != "sleep", pl.col("start").dt.hour() < 9)["person"]
    assert set(running["person"]) >= set(up_by_nine) and up_by_nine.n_unique() >= 3
    assert set(running["kind"]) <= {"park", "outside"} and running["start"].dt.hour().min() == 17
    assert 8 * 60 - 40 < run.table("days")["working"].median() <= 8 * 60 + 20, "from nine to five, less the way there"


def test_other_methods_run_on_request(town):
    run = town(worlds={"town": {"compare": ["raw", "baseline"]}}, replicates=2)
    errors = {
        method: one(run.validity, measure="asleep", method=method)["mean_error"]
        for method in ("raw", "anchored", "baseline")
    }
    assert errors["raw"] > 0.3 > 0.1 > max(errors["anchored"], errors["baseline"])
    assert run.table("trips")["replicate"].n_unique() == 2 and run.table("days").height == 4 * 1500


def test_a_study_can_bring_its_own_diaries_and_mode_shares(town, tmp_path):
    days = [("07:00", "chores"), ("9:00 AM", "Work"), ("1:00 PM", "sleep"), ("16:00", "leisure"), ("01:00", "sleep")]
    pl.DataFrame(
        [(diary, *row) for diary in range(80) for row in days], ["diary", "time", "activity"], orient="row"
    ).write_csv(tmp_path / "d.csv")
    run = town(
        model="none",
        worlds={"town": {"diaries": str(tmp_path / "d.csv"), "modes": {"walk": "20%", "bike": 45, "car": 35}}},
    )
    assert [mean(run, name) for name in ("asleep", "working")] == pytest.approx([540, 240], rel=0.1)
    assert one(run.estimates, measure="asleep", method="human", option="mean")["estimate"] == pytest.approx(540)
    assert one(run.estimates, measure="mode", option="bike")["estimate"] == pytest.approx(0.45, abs=0.08)


def test_newport_runs_with_its_buses_and_the_us_surveys_do_not_validate_it(town, survey_data):
    files = {"map": survey_data / "maps" / "newport.osm.pbf", "transit": survey_data / "maps" / "newport_gtfs.zip"}
    run = town(model="none", worlds={"town": files | {"country": "GB-WLS"}})
    assert not run.table("trips").filter(pl.col("failure").is_null(), mode="bus").is_empty()
    assert set(run.validity["claim"]) == {"unvalidated"} and "OpenStreetMap contributors" in run.report.read_text(
        "utf-8"
    )


@pytest.mark.parametrize(("size", "live"), [(1, "1 day"), (3, "10 minutes")])
def test_the_smallest_towns_and_shortest_times_still_report(town, size, live):
    run = town(
        model="none",
        people={"size": size},
        timeline=[{"set": {"fear": 0.8, "employment": "Student"}}, {"live": live}][size == 1 :],
    )
    assert "Every measure" in run.report.read_text("utf-8")
    assert size == 1 or mean(run, "fear") == pytest.approx(0.8, abs=0.02)


def test_a_message_goes_by_profiles_and_state_as_they_then_are_and_so_does_the_survey(town):
    retire = {"set": {"employment": "Retired"}, "arms": ["retired"]}
    tell = {"tell": "Bikes are great.", "who": "employment = 'Retired' and attitude_car >= 0"}
    questions = {"bikes": {"text": "Are bikes great things?", "options": ["For", "Against"]}}
    run = town(arms=["control", "retired"], timeline=[retire, tell, {"live": "10 minutes"}], questions=questions)
    assert one(run.effects, measure="bikes", option="For", method="raw")["estimate"] > 0.3


def test_a_file_can_say_who_lives_together_and_who_has_a_car(town, tmp_path):
    people = pl.DataFrame({"household": np.arange(300) // 2, "has_car": "No", "gender": ["Female", "Male"] * 150})
    people.write_csv(tmp_path / "people.csv")
    run = town(model="none", people={"from": str(tmp_path / "people.csv")}, **arms(given={"set": {"has_car": True}}))
    assert run.table("residents")["household"].to_list() == people["household"].to_list()
    assert one(run.effects, measure="mode", option="car")["estimate"] > 0.25
    drawn = town(model="none", people={"from": str(tmp_path / "people.csv"), "size": 900})
    homes = drawn.query("select count(distinct gender) as kinds, count(*) as size from people group by household")
    assert homes.rows() == [(2, 2)] * 450
