"""Setting, sweeping, recording and listing parameters."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from toy import assert_same_tables
from toy_town import Counter

import manyfolk
from manyfolk import InputError, Study
from manyfolk.engine.planning.parameter_groups import every_group
from manyfolk.engine.settings.parameters import list_parameters
from manyfolk.features.registry import FEATURES

SOCIAL = {"model": "none", "people": {"size": 100}, "worlds": ["social"], "topics": {"tax": "the tax"}}
SADDENED = SOCIAL | {"timeline": [{"set": {"sadness": 0.9}}, {"live": "1 day"}]}
HALF_LIFE = "minds.sadness_half_life"


@dataclass
class SavingsJar:
    pocket_money: float = manyfolk.parameter(2, "coins an hour", (1, 5), source="a parent")
    wait: float = manyfolk.parameter(1, "hours", (0, 6))
    gift: int = 0
    label: str = "jar"

    def start(self, life):
        life.columns["saved"], life.shared["age"] = np.full(life.size, float(self.gift)), np.zeros(1)

    def act(self, life):
        life.columns["saved"] += self.pocket_money * life.hours * (life.shared["age"][0] + 1e-6 >= self.wait)

    def settle(self, life):
        life.shared["age"] += life.hours
        life.measure("saved", life.columns["saved"])


@pytest.fixture
def live(tmp_path):
    return lambda study, *worlds, out="run": Study(study, worlds=worlds).run(tmp_path / out, progress=False)


def by_arm(run, measure, table="days"):
    return dict(run.table(table).group_by("arm").agg(pl.col(measure).mean()).rows())


def over_a_day(days):
    return pytest.approx(0.9 * np.mean(0.5 ** ((np.arange(24) + 1 / 6) / 24 / days)), abs=1e-4)


def about(run):
    return json.loads((run.report.parent / "run.json").read_bytes())


@pytest.mark.parametrize(("written", "days"), [(None, 0.5), ("14 days", 14), ("2 Weeks", 14), ("36h", 1.5)])
def test_a_half_life_sets_how_fast_an_emotion_fades(live, written, days):
    run = live(SADDENED | {"parameters": {HALF_LIFE: written} if written else {}})
    assert by_arm(run, "sadness") == {"control": over_a_day(days)}
    assert about(run)["parameters"][HALF_LIFE]["value"] == 24 * days
    assert (f"<code>{HALF_LIFE}</code>: {written}" in run.report.read_text("utf-8")) == bool(written)


@pytest.mark.parametrize(
    ("keys", "days"),
    [
        (
            {"sweep": {HALF_LIFE: ["1 day", "2 days"]}},
            {"control": 0.5, f"{HALF_LIFE}=1 day": 1, f"{HALF_LIFE}=2 days": 2},
        ),
        (
            {"sweep": {HALF_LIFE: ["1 day"]}, "parameters": {HALF_LIFE: "3 days"}},
            {"control": 3, f"{HALF_LIFE}=1 day": 1},
        ),
        ({"sweep": {"n": [1, 7]}, "parameters": {HALF_LIFE: "{n} days"}}, {"control": 0.5, "n=1": 1, "n=7": 7}),
        ({"arms": ["usual", "quick"], "parameters": {HALF_LIFE: {"quick": "1 day"}}}, {"usual": 0.5, "quick": 1}),
    ],
)
def test_each_arm_lives_by_its_own_value(live, keys, days):
    run = live(SADDENED | keys)
    assert by_arm(run, "sadness") == {arm: over_a_day(own) for arm, own in days.items()}
    first, recorded = next(iter(days.values())), about(run)["parameters"][HALF_LIFE]
    assert recorded == {
        "value": 24 * first,
        "arms": {arm: 24 * own for arm, own in days.items() if own != first},
        "unit": "hours",
        "range": [3, 48],
        "source": "assumed",
    }
    assert "are identical" not in run.report.read_text("utf-8")


def test_a_parameter_is_swept_together_with_a_step(live):
    timeline = [{"set": {"sadness": "{to}"}}, {"live": "1 day"}]
    held = by_arm(live(SOCIAL | {"timeline": timeline, "sweep": {"to": [0.9, 0.1], HALF_LIFE: ["1 day"]}}), "sadness")
    wanted = {"control": 0, f"to=0.9, {HALF_LIFE}=1 day": 0.6555, f"to=0.1, {HALF_LIFE}=1 day": 0.0728}
    assert held == pytest.approx(wanted, abs=1e-4)


def test_replicates_draw_parameters_and_more_of_them_do_not_shrink_that_doubt(live):
    study = {"model": "none", "people": {"size": 10}, "timeline": [{"live": "10 hours"}]}
    study |= {"parameters": {"savings_jar.wait": "0 hours"}}
    for replicates in (6, 40):
        run = live(study | {"replicates": replicates}, SavingsJar(), out=str(replicates))
        draws = about(run)["parameters"]["savings_jar.pocket_money"]["draws"]
        assert run.table("series").filter(measure="saved")["value"].to_numpy() == pytest.approx(
            np.multiply(draws, 10), rel=1e-4
        )
        assert np.median(draws) == pytest.approx(2, rel=0.01) and 1 <= min(draws) < max(draws) <= 5
        row = run.estimates.filter(measure="saved").row(0, named=True)
        assert row["low"] < 13 and row["high"] > 30
    assert "savings_jar.pocket_money" in run.report.read_text("utf-8")
    fixed = live(
        study | {"replicates": 4, "parameters": study["parameters"] | {"savings_jar.pocket_money": 2}}, SavingsJar()
    )
    assert fixed.estimates.filter(measure="saved").select("low", "high").row(0) == pytest.approx((20, 20), abs=1e-3)


def test_the_savings_buffer_scales_what_households_begin_with(live):
    economy = {"model": "none", "people": {"size": 300}, "worlds": ["economy"], "timeline": [{"live": "1 month"}]}
    savings = by_arm(live(economy | {"sweep": {"economy.savings_buffer": ["3 months"]}}), "savings", "months")
    assert savings["economy.savings_buffer=3 months"] == pytest.approx(savings["control"] / 2, rel=0.01)


@pytest.mark.parametrize("correlation", [0, 0.5, 1])
def test_the_retest_correlation_sets_how_many_repeat_an_even_answer(run, correlation):
    questions = {"drink": {"text": "Which?", "options": ["Tea", "Milk"]}}
    keys = {"timeline": [{"ask": ["drink"]}] * 2, "parameters": {"surveys.retest_correlation": correlation}}
    first, second = (own["answer"] for own in run(questions=questions, **keys).table("answers").partition_by("time"))
    assert (first == second).mean() == pytest.approx(0.5 + np.arcsin(correlation) / np.pi, abs=0.025)


def test_a_worlds_own_key_is_the_value_that_parameters_start_from():
    study = SOCIAL | {"worlds": {"social": {"persuasion": 0.05}}, "sweep": {"social.persuasion": ["10%"]}}
    recorded = Study(study).parameters()["social.persuasion"]
    assert (recorded["value"], recorded["arms"]) == (0.05, {"social.persuasion=10%": 0.1})


def test_a_users_world_has_its_fields_set_swept_and_recorded(live):
    study = {"model": "none", "people": {"size": 10}, "timeline": [{"live": "5 hours"}]}
    study |= {"parameters": {"savings_jar.wait": "120 minutes", "savings_jar.gift": 100}}
    run = live(study | {"sweep": {"savings_jar.pocket_money": [4]}}, jar := SavingsJar())
    assert by_arm(run, "saved") == pytest.approx({"control": 106, "savings_jar.pocket_money=4": 112})
    assert jar == SavingsJar()
    recorded = {name: own for name, own in about(run)["parameters"].items() if name.startswith("savings_jar.")}
    assert {name: (own["value"], own["unit"], own["range"], own["source"]) for name, own in recorded.items()} == {
        "savings_jar.pocket_money": (2, "coins an hour", [1, 5], "a parent"),
        "savings_jar.wait": (2, "hours", [0, 6], "assumed"),
        "savings_jar.gift": (100, "", None, "assumed"),
    }


def test_a_second_world_of_one_class_has_a_name_of_its_own():
    study = Study(SOCIAL | {"parameters": {"savings_jar_2.gift": 5}}, worlds=[SavingsJar(gift=1), SavingsJar()])
    assert [study.parameters()[f"{name}.gift"]["value"] for name in ("savings_jar", "savings_jar_2")] == [1, 5]


def test_a_resumed_run_keeps_each_arms_values_and_refuses_others(live):
    study = SADDENED | {"timeline": [{"set": {"sadness": 0.9}}, {"live": "2 days"}], "sweep": {HALF_LIFE: ["1 day"]}}
    whole = live(study, Counter(), out="whole")
    with pytest.raises(KeyboardInterrupt):
        live(study, Counter(stop=3 * 144 + 10))
    with pytest.raises(InputError, match=r"a different study .*`parameters`"):
        live(study | {"parameters": {"social.bonding": 0.02}}, Counter())
    assert_same_tables(live(study, counter := Counter()), whole)
    assert counter.steps == 144


def test_a_replay_keeps_each_arms_values(live):
    first = live(SADDENED | {"sweep": {HALF_LIFE: ["1 day"]}})
    assert_same_tables(live(first.report.parent, out="again"), first)


def test_an_implausible_value_runs_with_a_note(live):
    run = live(SADDENED | {"parameters": {HALF_LIFE: "3 days"}})
    assert f"{HALF_LIFE} is 72 hours, outside its plausible range of 3 to 48 hours." in about(run)["notes"]
    assert by_arm(run, "sadness") == {"control": over_a_day(3)}


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("parameters: {minds.sadness_halflife: 3 days}", f"Did you mean '{HALF_LIFE}'?"),
        ("parameters: {sadness_half_life: 3 days}", f"Did you mean '{HALF_LIFE}'?"),
        ("parameters: {social: {bonding: 0.1}}", "whole name, as in `social.bonding`"),
        ("parameters: {town.habit: 0.5}", "This study has no town"),
        (f"parameters: {{{HALF_LIFE}: 14}}", "not a length of time. Give one number and its unit, such as 14 hours"),
        (f"parameters: {{{HALF_LIFE}: 14 km}}", "not a length of time"),
        (f"parameters: {{{HALF_LIFE}: 0 days}}", "Give a length of time over 0"),
        (f"parameters: {{{HALF_LIFE}: [1 day, 2 days]}}", "list them under `sweep`"),
        (f"parameters: {{{HALF_LIFE}: }}", "Give one value"),
        (f"parameters: {{{HALF_LIFE}: {{contrl: 1 day}}}}", "no arm 'contrl'. Did you mean 'control'?"),
        ("parameters: {social.bonding: 3 days}", "in the wrong unit"),
        ("parameters: {social.bonding: 30}", "from 0 to 1. For 30 per cent, write 30%"),
        ("parameters: {social.bonding: '0,3'}", "is not a number"),
        ("parameters: {minds.caution_weight: nan}", "is not a number"),
        ("parameters: {minds.caution_weight: -1}", "from 0 to 10"),
        ("parameters: {minds.topic_from: 0.8}", "topic_from, 0.8, must be under topic_full, 0.7"),
        ("parameters: {savings_jar.gift: 1.5}", "not a whole number"),
        ("parameters: {savings_jar.label: pot}", "There is no such parameter"),
        ("parameters: {counter.stop: 1}", "Make it a dataclass"),
        ("sweep: {social.bondng: [0.1, 0.2]}", "Did you mean 'social.bonding'?"),
        ("sweep: {social.bonding: [0.1, 200]}", "200 is impossible"),
        ("sweep: {social.homophily: [0.1, 0.2]}", "cannot differ between them"),
        ("parameters: {social.bonding: '{m}'}\nsweep: {n: [1]}", "The sweep has no {m}"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_its_mend(tmp_path, lines, said):
    (file := tmp_path / "study.yaml").write_text(f"model: none\nworlds: [social]\n{lines}\n", "utf-8")
    with pytest.raises(InputError) as caught:
        Study(file, worlds=[SavingsJar(), Counter()])
    assert str(caught.value).startswith("study.yaml, line 3: parameters.") and said in str(caught.value)


def test_every_declared_parameter_is_described_and_read_by_some_rule():
    files = [file for file in Path(manyfolk.__file__).parent.rglob("*.py") if file.name != "parameters.py"]
    read = set(re.findall(r"\.(\w+)", "".join(file.read_text("utf-8") for file in files)))
    by_pattern = r"minds\.(\w+_(from|full)|(?!memory|persuasion|lasting)\w+_half_life)|economy\.\w+_(cue|from)"
    for own in list_parameters(every_group(FEATURES)):
        assert own.declared.meaning and own.declared.unit, own.name
        assert own.name.partition(".")[2] in read or re.fullmatch(by_pattern, own.name), own.name
