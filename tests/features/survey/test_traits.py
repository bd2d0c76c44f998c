"""Drawn answers keep their margins, go together as the humans' do, and mostly repeat."""

import numpy as np
import polars as pl
import pytest
from toy import WAGE, one, toy_humans

from manyfolk.core.randomness import pick
from manyfolk.interviews.person import Person
from manyfolk.people.crosstabs import shipped_pairs
from manyfolk.study.recorded import open_run

STEPS = ["Never", "Rarely", "Sometimes", "Often", "Always"]
BRANDS = ["Acme", "Bolt", "Crest", "Dove"]


def wide(done):
    return done.table("answers").pivot("measure", index=["person", "time"], values="answer")


def codes(table, questions):
    return np.array(
        [table[name].replace_strict(own["options"], range(len(own["options"]))) for name, own in questions.items()]
    )


@pytest.fixture
def survey(run, tmp_path):
    def of(questions, answers, party, humans={}, **keys):  # noqa: B006
        pilot = pl.DataFrame({name: np.array(own["options"])[answers[name]] for name, own in questions.items()})
        pilot.with_columns(party=np.where(party, "Democrat", "Republican")).write_csv(tmp_path / "pilot.csv")
        source = {"from": tmp_path / "pilot.csv", "answers": {name: name for name in questions}, **humans}
        people = {"size": 8000, "margins": {"party": {"Democrat": 50, "Republican": 50}}}
        return run(**{"model": "none", "people": people, "questions": questions, "humans": source} | keys), pilot

    return of


def related(size=1500):
    """A scale, a scale that does not say so, a reversed yes or no, and one that only party ties to the rest."""
    stream = np.random.default_rng(0)
    party, mood = np.arange(size) % 2, stream.normal(size=size)
    latent = {
        name: sign * mood + 0.8 * party - 0.4 + noise * stream.normal(size=size)
        for name, sign, noise in (("sad", 1, 0.45), ("low", 1, 0.45), ("well", -1, 0.6), ("wage", 0, 1))
    }
    answers = {
        name: np.digitize(own, [-1, -0.3, 0.4, 1.2] if name in ("sad", "low") else [0.3])
        for name, own in latent.items()
    }
    questions = {
        "sad": {"text": "Sad?", "type": "scale", "options": STEPS},
        "low": {"text": "Low?", "options": STEPS},
        "well": {"text": "Well?", "options": ["Yes", "No"]},
        "wage": WAGE,
    }
    return questions, answers, party


@pytest.mark.parametrize("model", [{}, {"model": "none"}])
def test_answers_have_the_humans_correlations_and_keep_every_margin(survey, study, model):
    questions, answers, party = related()
    questions["wage"] = WAGE | {"recall": ["well"]}
    done, pilot = survey(questions, answers, party, {"anchor": 1400}, **{"model": study["model"]} | model)
    assert np.corrcoef(codes(wide(done), questions)) == pytest.approx(np.corrcoef(codes(pilot, questions)), abs=0.05)
    gaps = done.query(
        "select avg((answer = option)::int) - avg(coalesce(anchored, baseline)) as gap from answers "
        "join probabilities using (person, measure) join people using (person) group by measure, option, party"
    )
    assert gaps["gap"].abs().max() < 0.025


def test_people_stay_loyal_to_an_option_as_the_humans_do(survey):
    stream = np.random.default_rng(1)
    first = stream.integers(4, size=2000)
    answers = {"a": first, "b": np.where(stream.random(2000) < 0.6, first, stream.integers(4, size=2000))}
    questions = {name: {"text": f"Brand of {name}?", "options": BRANDS} for name in answers}
    done, pilot = survey(questions, answers, np.arange(2000) % 2)
    drawn = wide(done)
    assert (drawn["a"] == drawn["b"]).mean() == pytest.approx((pilot["a"] == pilot["b"]).mean(), abs=0.03)
    assert drawn["b"].value_counts(normalize=True)["proportion"].to_numpy() == pytest.approx(0.25, abs=0.03)


def test_the_shipped_questions_go_together(run):
    columns = {"rifles": "ban_assault_rifles", "patrols": "increase_border_patrols"}
    questions = {name: {"text": f"And {name}?", "options": ["Support", "Oppose"]} for name in columns}
    done = run(model="none", questions=questions, humans={"from": "ces2020", "answers": columns, "anchor": 3000})
    cells = shipped_pairs(*columns.values())
    humans = np.cov(cells["first"] == "Support", cells["second"] == "Support", aweights=cells["weight_sum"])
    wanted = humans[0, 1] / np.sqrt(humans[0, 0] * humans[1, 1])
    assert np.corrcoef(codes(wide(done), questions))[0, 1] == pytest.approx(wanted, abs=0.05)


def test_the_card_says_when_answers_do_not_go_together_as_the_humans_do(survey, server, study):
    server.probabilities = lambda prompt, options: [0.5, 0.5]
    said = np.arange(4000) // 2 % 2
    questions = {"wage": WAGE, "pay": WAGE | {"text": "Should pay rise?"}}
    arguments = questions, {"wage": said, "pay": said}, np.arange(4000) % 2
    unaided = one(survey(*arguments, {"anchor": 0}, model=study["model"])[0].validity, measure="pay")
    assert unaided["claim"] == "pattern" and unaided["correlation_gap"] > 0.9 and "`wage`" in unaided["reason"]
    fitted = one(survey(*arguments)[0].validity, measure="pay")
    assert fitted["claim"] == "distribution" and fitted["correlation_gap"] < 0.05


@pytest.mark.parametrize("with_humans", [False, True])
def test_most_people_repeat_a_yes_or_no(run, tmp_path, with_humans):
    humans = {"humans": {"from": toy_humans(tmp_path / "h.csv", 300), "answers": {"wage": "q1"}}} if with_humans else {}
    done = run(timeline=[{"tell": "It would cost jobs."}, *[{"ask": ["wage"]}] * 3], **humans)
    first, second, third = (own["answer"] for own in done.table("answers").partition_by("time"))
    for one_time, another in ((first, second), (first, third), (second, third)):
        assert 0.8 < (one_time == another).mean() < 0.9


def test_the_same_question_under_another_name_is_a_repeat(run):
    drawn = wide(run(questions={"wage": WAGE, "again": WAGE}))
    assert 0.8 < (drawn["wage"] == drawn["again"]).mean() < 0.9


def test_an_answer_that_the_model_sees_is_not_counted_twice(run):
    done = run(
        questions={"wage": WAGE | {"recall": ["wage"]}},
        timeline=[{"ask": ["wage"]}] * 2,
        people={"size": 8000, "describe": ["party"]},
    )
    drawn = done.query("select avg((answer = 'Yes')::int) from answers where time = 1").item()
    assert drawn == pytest.approx(one(done.estimates, time=1)["estimate"], abs=0.012)


def test_a_trace_shows_the_draw_that_gave_the_answer(survey):
    done, _ = survey(*related(200))
    for number in range(5):
        for traced in Person(open_run(done.report.parent), number).trace():
            chosen = pick(np.array([traced.probabilities["baseline"]]), np.array([traced.draw]))[0]
            assert traced.item.options[chosen] == traced.answer


def test_a_split_ballot_keeps_the_correlations_that_it_shows(run, tmp_path):
    stream, names = np.random.default_rng(2), list("abcd")
    given = np.digitize(0.85 * stream.normal(size=(2000, 1)) + 0.53 * stream.normal(size=(2000, 4)), [-1, -0.3, 0.3, 1])
    even = pl.int_range(pl.len()) % 2 == 0
    pl.DataFrame(given + 1, names).with_columns(pl.when(even).then("a"), pl.when(~even).then("b")).write_csv(
        tmp_path / "h.csv"
    )
    questions = {name: {"text": f"And {name}?", "type": "scale", "options": STEPS} for name in names}
    done = run(model="none", questions=questions, humans={"from": tmp_path / "h.csv", "answers": {n: n for n in names}})
    assert np.corrcoef(codes(wide(done), questions))[2:] == pytest.approx(np.corrcoef(given.T)[2:], abs=0.05)
