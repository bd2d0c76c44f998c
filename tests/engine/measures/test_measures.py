import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from toy import one

import manyfolk
from manyfolk import InputError
from manyfolk.engine.checks.results import survives
from manyfolk.minds.topics import attitudes_behind
from manyfolk.stats.replicates import across_replicates
from manyfolk.study.study import CheckedStudy

MOODS = {"type": "matrix", "text": "How often?", "options": ["Never", "Sometimes", "Always"], "rows": ["sad", "glad"]}
SCALE = {"scale": "moods", "lowest": 0, "reversed": "glad"}


@pytest.fixture
def lived(run):
    keys = {"model": "none", "people": {"size": 200}, "questions": {}, "worlds": ["social"], "replicates": 3}
    timeline = [{"set": {"hunger": 0.9}, "who": "person < 50", "arms": "hungry"}, {"live": "2 days"}]
    keys |= {"arms": ["control", "hungry"], "timeline": timeline}
    return lambda **measures: run(**keys, measures=measures | {"appetite": {"column": "hunger"}})


def test_a_scale_adds_its_rows_with_some_reversed_and_takes_its_level_from_a_norm(run, server):
    def answers(prompt, options):
        chances = [0.6, 0.3, 0.1] if "\nsad" in prompt and "rain" not in prompt else [0.1, 0.2, 0.7]
        return [chances[MOODS["options"].index(option)] for option in options]

    server.probabilities = answers
    measures = {"gloom": SCALE, "normed": SCALE | {"norm": {"mean": 2, "sd": 1, "source": "a book"}}}
    keys = {"arms": ["dry", "wet"], "timeline": [{"tell": "It will rain.", "arms": "wet"}]}
    done = run(questions={"moods": MOODS}, measures=measures, **keys)

    def found(table, measure, method, arm):
        return one(done.table(table), measure=measure, option="mean", method=method, arm=arm)["estimate"]

    assert [found("estimates", "gloom", "raw", arm) for arm in keys["arms"]] == pytest.approx([0.9, 2.0], abs=0.01)
    assert found("estimates", "normed", "anchored", "dry") == pytest.approx(2, abs=1e-4)
    assert 0.3 < found("effects", "normed", "anchored", "wet") < 2
    level, effect = (
        one(own, measure="normed", option="mean", method="anchored", arm=arm)
        for own, arm in ((done.estimates, "dry"), (done.effects, "wet"))
    )
    assert effect["high"] - effect["low"] > 0.4 > 4 * (level["high"] - level["low"]), (
        "the norm says nothing of the effect"
    )
    assert "baseline" not in done.estimates["method"]
    card = one(done.validity, measure="normed")
    assert card["claim"] == "unvalidated" and 1 < card["variance_ratio"] < 1.6
    assert "moods.sad" not in repr(done)


def test_a_column_and_a_query_give_what_they_say(lived):
    by_person = "select arm, replicate, person, day as time, hungry as value from days"
    whole = "select arm, replicate, count(*) as value from messages where kind = 'post' group by all"
    done = lived(hungry={"column": "hunger > 0.5"}, again={"sql": by_person}, posted={"sql": whole})
    column, query = (done.effects.filter(measure=name).drop("measure") for name in ("hungry", "again"))
    assert column.equals(query) and one(column, option="mean", time=1)["estimate"] == 0.25
    counts = done.query(whole).filter(arm="control")["value"].to_numpy()
    row = one(done.estimates, measure="posted", option="mean", arm="control")
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_1samp(counts, 0).confidence_interval())
    assert sorted(done.table("series").filter(measure="posted", arm="control")["value"]) == sorted(counts)


def test_observed_figures_decide_the_claim(lived):
    def seen(values, **keys):
        return {"column": "hunger", "observed": {"source": "a survey", "values": values, **keys}}

    effect = seen(0.15, arm="hungry", effect=True, same_population=False)
    done = lived(near=seen([0.3, 0.31]), far=seen([0.3, 0.5]), vague=seen(0.3, error=0.1), elsewhere=effect)
    claims = [one(done.validity, measure=name)["claim"] for name in ("near", "far", "vague", "elsewhere")]
    assert claims == ["pattern", "none", "inconclusive", "unvalidated"]
    assert one(done.estimates, measure="far", option="mean", method="human", time=1)["estimate"] == 0.5


@pytest.mark.parametrize("replicates", [3, 6, 40])
def test_more_replicates_do_not_shrink_the_gap_between_wordings(replicates):
    found = across_replicates(np.resize([1.0, 3.0], replicates)[:, None], worded=True)
    assert (found.value, found.variance) == pytest.approx((2, 1))


def test_luck_alone_rarely_gets_a_verdict_on_rewording():
    noise, wording = np.random.default_rng(1).normal(size=(2000, 6)), np.arange(6) % 2
    assert np.mean([survives(effects, wording)[1] is not None for effects in noise]) < 0.06
    assert [survives(np.resize(pair, 6) + noise[0] / 100, wording)[1] for pair in ([2, 1], [2, 0.5], [2, -2])] == [
        True,
        False,
        False,
    ]


def test_what_has_no_value_is_left_out(lived):
    odd = {"column": "1 / (person % 2)"}
    done = lived(
        odd=odd,
        sided={"column": "own_side > 0.5"},
        own_side=None,
        posts_made={"observed": {"source": "s", "values": 9}},
    )
    assert one(done.estimates, measure="odd", option="mean", arm="control", time=0)["estimate"] == 1
    assert "no value" in one(done.validity, measure="sided")["reason"]
    assert one(done.validity, measure="posts_made")["claim"] == "none"


def test_an_interval_is_no_wider_for_every_second_person(lived):
    row = one(lived(even={"column": "person % 2 = 0"}).estimates, measure="even", option="mean", arm="control", time=0)
    assert row["high"] - row["estimate"] == pytest.approx(1.96 * 0.5 / 200**0.5, rel=0.25)


def test_a_query_sees_only_the_lived_histories(town):
    measures = {"moves": {"sql": "select arm, replicate, person, avg(trips) as value from days group by all"}}
    keys = {"people": {"size": 100, "describe": ["gender"]}, "arms": ["a", "b"]}
    keys["timeline"] = [{"tell": "A film is on.", "arms": "b"}, {"live": "8 hours"}]
    done = town(**keys, worlds={"town": {"compare": "raw"}}, measures=measures)
    assert one(done.effects, measure="moves", option="mean")["estimate"] == 0


def test_each_mode_is_named_on_the_card(town, tmp_path):
    done = town(model="none", people={"size": 50}, timeline=[{"live": "8 hours"}], measures={"mode": None})
    share = one(done.estimates, measure="mode", option="car")["estimate"]
    assert re.search(rf"Share of trips by car<.*\s*<td>{share:.2f}", (tmp_path / "run-0" / "report.html").read_text())


def test_attitudes_on_a_scale_fall_in_their_answers_part_of_it():
    held = attitudes_behind(np.tile([0.5, 0.1, 0.4], (3, 1)), np.array([0.25, 0.55, 0.9]), scale=True)
    assert held == pytest.approx([0.5 / 3, 1.5 / 3, 2.75 / 3])


def test_a_window_function_keeps_each_person_in_their_place(lived):
    done = lived(place={"column": "rank() over (order by person desc)"})
    assert done.query("select bool_and(place = 200 - person) from days").item()


def test_a_sweep_of_two_names_makes_every_pair():
    timeline = [{"tell": "It costs {price}."}, {"tell": "Hello."}, {"tell": "{who} pays {price}."}]
    study = {"worlds": ["social"], "sweep": {"price": [1, 2], "who": ["Al", "Bo"]}, "timeline": timeline}
    settings = CheckedStudy.load(study).settings
    assert len(settings.arms) == 5
    told = {arm: [step.tell for step in settings.timeline if step.happens_in(arm)] for arm in settings.arms}
    assert told["control"] == ["Hello."] and told["price=2, who=Al"] == ["It costs 2.", "Hello.", "Al pays 2."]


def test_the_manuals_experiment_in_a_town_runs(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "tutorials" / "an-experiment-in-a-town.md").read_text("utf-8")
    (tmp_path / "charge.yaml").write_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1], "utf-8")
    smaller = {"model": "none", "people.size": 200, "replicates": 1}
    run = manyfolk.Study(tmp_path / "charge.yaml", smaller).run(tmp_path / "run", progress=False)
    assert 0.3 < one(run.estimates, measure="by_car", option="mean", arm="price=8")["estimate"] < 0.95
    assert "costs $8 a gallon" in run.report.read_text("utf-8")


def test_the_hurricane_examples_quote_what_the_tool_finds(survey_data):
    found = runpy.run_path(Path(__file__).parents[3] / "tools" / "summarise_mobility.py")["summaries"](survey_data)
    measures = [
        own for name in ("hurricane", "hurricane-dorian") for own in CheckedStudy.load(name).settings.measures.values()
    ]
    quoted = [{"values": list(seen.values), "error": seen.error} for own in measures for seen in own.observed]
    assert quoted == list(found.values())


@pytest.mark.parametrize(
    ("measure", "place", "mend"),
    [
        (None, "measures.x", "Nothing is measured"),
        ({"column": "hungr"}, "x.column", "Did you mean 'hunger'?"),
        ({"column": "party"}, "x.column", "must give a number"),
        ({"column": "avg(fear)"}, "x.column", "each person"),
        ({"column": "fear", "sql": "select 1"}, "measures.x", "one of"),
        ({"column": "fear", "at": 2}, "x.at", "are 0, 1"),
        ({"column": "fear", "observed": {"source": "s", "values": [1, 2, 3]}}, "[0].values", "are 0, 1"),
        (
            {"sql": "select arm, replicate, 1 as value from treatments"},
            "x.sql",
            "no row for arm 'control', replicate 0",
        ),
        ({"column": "fear", "reversed": "a"}, "x.reversed", "for a scale"),
        ({"column": "fear", "rests_on": "q"}, "x.rests_on", "No closed question"),
        ({"column": "fear", "observed": {"source": "s", "values": 1, "arm": "hungri"}}, "[0].arm", "'hungry'"),
        ({"column": "fear", "observed": {"source": "s", "values": 1, "subgroup": "party=Whig"}}, "subgroup", "party="),
        ({"scale": "moods"}, "x.scale", "No matrix"),
        ({"sql": "select arm, replicate, avg(fer) as value from days group by all"}, "x.sql", "fer"),
        ({"sql": "select arm, replicate, avg(fear) from days group by all"}, "x.sql", "Rename it"),
        ({"sql": "select arm, 1 as value from days"}, "x.sql", "'replicate'"),
        ({"sql": "select arm, replicate, fear as value from days"}, "x.sql", "several rows"),
        ({"sql": "select 'other' as arm, 0 as replicate, 1 as value"}, "x.sql", "does not have"),
        ({"sql": "drop table days"}, "x.sql", "SELECT"),
        ({"sql": "select * from read_csv('study.csv')"}, "x.sql", "Permission"),
    ],
)
def test_a_bad_measure_names_its_place_and_its_mend(lived, measure, place, mend):
    with pytest.raises(InputError) as caught:
        lived(x=measure)
    assert place in str(caught.value) and mend in str(caught.value)
