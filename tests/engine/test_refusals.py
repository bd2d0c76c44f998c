"""A study that would run without doing what it says is refused before the model is asked anything."""

import pytest
from toy import WAGE, one
from toy_town import Counter

from manyfolk import InputError, Study

WARNING = "It would cost jobs."
DAY = {"live": "1 day"}


@pytest.fixture
def refusal(run, server, tmp_path):
    def message(**keys):
        with pytest.raises(InputError) as caught:
            run(**keys)
        assert not server.requests and not list(tmp_path.glob("run-*"))
        return str(caught.value)

    return message


@pytest.mark.parametrize(
    "timeline",
    [
        [],
        [{"tell": WARNING}],
        [{"tell": WARNING, "arms": ["a", "b"]}],
        [{"tell": WARNING, "arms": "a"}, {"tell": WARNING, "arms": "b"}],
    ],
)
def test_identical_arms_are_refused(refusal, timeline):
    assert "arms[1]: The arms 'a' and 'b' are identical" in refusal(arms=["a", "b"], timeline=timeline)


def test_an_arm_that_was_given_no_step_is_found_among_others(refusal):
    message = refusal(arms=["control", "warned", "forgotten"], timeline=[{"tell": WARNING, "arms": "warned"}])
    assert "'control' and 'forgotten'" in message and "arms: [forgotten]" in message


def test_one_text_for_different_people_sets_arms_apart(run):
    timeline = [{"tell": WARNING, "arms": "all"}, {"tell": WARNING, "who": "party = 'Democrat'", "arms": "some"}]
    done = run(arms=["all", "some"], timeline=timeline)
    assert one(done.effects, method="raw")["estimate"] > 0.05 and "identical" not in repr(done)


def test_a_swept_value_that_is_the_default_runs_and_is_named(run):
    timeline = [{"set": {"basic_income": 100}}, {"policy": {"economy": {"funding": "{by}"}}}, {"live": "1 month"}]
    keys = {"model": "none", "questions": {}, "people": {"size": 200}, "worlds": {"economy": {"funding": "tax"}}}
    done = run(**keys, sweep={"by": ["tax", "debt"]}, timeline=timeline)
    for shown in (repr(done), done.report.read_text("utf-8")):
        assert "The arms control and by=tax are identical" in shown
    assert done.effects.filter(arm="by=tax")["estimate"].abs().max() == 0


def test_arms_that_only_a_users_world_could_part_run_and_are_named(tmp_path):
    study = {"model": "none", "people": {"size": 20}, "arms": ["a", "b"], "timeline": [{"live": "10 minutes"}]}
    assert "Only your own worlds" in repr(Study(study, worlds=[Counter()]).run(tmp_path / "run", progress=False))


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        ({"questions": {"q": WAGE | {"text": "Should {name} earn more?"}}}, "questions.q.text"),
        ({"questions": {"q": WAGE | {"paraphrases": ["More for {name}?"]}}}, "questions.q.paraphrases[0]"),
        ({"questions": {"q": WAGE | {"options": ["Yes", "Only {name}"]}}}, "questions.q.options[1]"),
        ({"questions": {"q": WAGE | {"type": "matrix", "rows": {"a": "For {name}"}}}}, "questions.q.rows.a"),
        ({"questions": {"q": {"text": "Why {name}?", "type": "text"}}}, "questions.q.text"),
        ({"timeline": [{"tell": "It costs ${name} a day."}]}, "timeline[0].tell"),
        ({"timeline": [{"tell": "Hello.", "paraphrase": "Hello, {name}."}]}, "timeline[0].paraphrase"),
        ({"worlds": ["town"], "timeline": [{"weather": "Storm {name} is here."}]}, "timeline[0].weather"),
        ({"worlds": ["social"], "timeline": [{"post": "{name} lies.", "who": "person = 0"}]}, "timeline[0].post"),
        ({"worlds": ["social"], "topics": {"tax": "the {name} tax"}}, "topics.tax"),
        ({"worlds": {"social": {"supervisor": {"flags": "Is it about {name}?"}}}}, "supervisor.flags"),
        ({"worlds": {"town": {"activities": {"see": {"do": "see {name}", "places": "true"}}}}}, "activities.see.do"),
        ({"election": {"office": "mayor", "candidates": {"Ann": "Backs {name}.", "Bo": "Does not."}}}, "Ann"),
    ],
)
def test_a_name_in_braces_that_nothing_fills_is_refused_at_its_place(refusal, keys, place):
    message = refusal(**keys)
    assert place in message and "Nothing fills in {name}" in message


def test_a_factor_fills_a_question_but_no_message(refusal):
    keys = {"factors": {"job": ["cook", "nurse"]}, "questions": {"q": WAGE | {"text": "More for a {job}?"}}}
    assert "timeline[0].tell: Nothing fills in {job}" in refusal(**keys, timeline=[{"tell": "A {job} earns little."}])


def test_braces_around_anything_but_a_name_are_text(run):
    text = 'The sign says {"wage": 15} and {1, 2}.'
    assert run(timeline=[{"tell": text}]).table("prompts")["prompt"].str.contains(text, literal=True).any()


@pytest.mark.parametrize(
    ("world", "timeline", "words"),
    [
        ("economy", [{"weather": "It is pouring."}, DAY], "no notice of the weather"),
        ("economy", [{"policy": {"economy": {"funding": "debt"}}}, DAY], "no arm of this step has one"),
        ("economy", [{"set": {"party": "Democrat"}}, DAY], "Nothing after this step goes by party"),
        ("economy", [{"set": {"fear": 1}}, {"live": "1 month"}], "Nothing after this step goes by fear"),
        ("economy", [{"set": {"savings": 0}}, DAY], "no attribute or state 'savings' that can be set"),
        ("social", [{"set": {"hunger": 1}}, DAY], "Nothing after this step goes by hunger"),
        ("social", [{"policy": {"social": {"ranking": "likeness"}}}, DAY], "Add `topics`"),
        ("town", [{"set": {"income": "Under $30k"}}, DAY], "Nothing after this step goes by income"),
        ("town", [{"open": {"places": "kind = 'school'"}}, DAY], "Nothing has closed this"),
    ],
)
def test_a_step_that_nothing_would_respond_to_is_refused(refusal, world, timeline, words):
    people = {"size": 200, "describe": ["gender"]}
    message = refusal(worlds=[world], timeline=timeline, questions={}, people=people)
    assert "timeline[0]" in message and words in message


def test_a_policy_with_no_time_after_it_is_refused(refusal):
    timeline = [DAY, {"policy": {"economy": {"unemployment_benefit": 0.2}}}, {"ask": "wage"}]
    assert "timeline[1]: No time passes" in refusal(worlds=["economy"], timeline=timeline)


def test_a_step_that_needs_a_model_fails_its_check_without_one(run):
    timeline = [{"policy": {"social": {"supervisor": {"drop": True}}}, "arms": "b"}, {"live": "1 hour"}]
    done = run(model="none", questions={}, people={"size": 50}, worlds=["social"], arms=["a", "b"], timeline=timeline)
    assert one(done.table("checks"), test="placebo")["passed"] is False
    assert "With no model, this step changes nothing" in repr(done)


def test_piped_text_from_a_survey_tool_is_refused(refusal):
    message = refusal(questions={"q": WAGE | {"text": "Should pay rise in ${e://Field/city}?"}})
    assert "questions.q.text: Nothing fills in ${e://Field/city}" in message


def test_an_arm_that_is_paid_nothing_runs_and_is_named(run):
    keys = {"model": "none", "questions": {}, "people": {"size": 200}, "worlds": {"economy": {}}}
    done = run(**keys, sweep={"pay": [0, 100]}, timeline=[{"set": {"basic_income": "{pay}"}}, {"live": "1 month"}])
    assert "The arms control and pay=0 are identical" in repr(done)
