"""Finding people by who they are and what they answered, and talking to them."""

import polars as pl
import pytest
from toy import WAGE

import manyfolk

WARNING = {"tell": "It would cost jobs.", "arms": ["warned"]}


def everyone(done, condition):
    return set(done.query(f"select person from answers join people using (person) where {condition}")["person"])


def test_a_condition_sees_attributes_and_the_latest_answers_of_one_arm_and_replicate(run):
    done = run(arms=["control", "warned"], replicates=2, timeline=[{"ask": ["wage"]}, WARNING, {"ask": ["wage"]}])
    for arm, replicate in (("control", 0), ("warned", 0), ("warned", 1)):
        found = done.find("party = 'Democrat' and wage = 'No'", 3000, arm=arm, replicate=replicate)
        latest = f"arm = '{arm}' and replicate = {replicate} and time = 1"
        assert set(found) == everyone(done, f"party = 'Democrat' and answer = 'No' and {latest}")


def test_picks_repeat_and_a_larger_count_only_adds(run):
    done = run()
    five = done.find("wage = 'No'", 5)
    assert len(set(five)) == 5 and five != sorted(everyone(done, "answer = 'No'"))[:5]
    assert manyfolk.Run(done.report.parent).find("wage = 'No'", 3) == five[:3]


def test_picks_follow_the_weights(run, tmp_path):
    pl.DataFrame({"party": ["Democrat", "Republican"] * 500, "wt": [9, 1] * 500}).write_csv(tmp_path / "panel.csv")
    done = run(people={"from": str(tmp_path / "panel.csv"), "weight": "wt", "describe": ["party"]})
    assert 80 <= sum(number % 2 == 0 for number in done.find("true", 100)) < 100


def test_numbers_compare_as_numbers_and_an_attribute_keeps_its_name(run):
    questions = {
        "party": {"text": "Do you like parties?", "options": ["Yes", "No"]},
        "trust": {"text": "Rate them.", "type": "matrix", "rows": ["press"], "range": [0, 10]},
    }
    done = run(questions=questions)
    high = everyone(done, "measure = 'trust.press' and answer in ('9', '10')")
    assert set(done.find('"trust.press" > 8', 3000)) == high
    merry = everyone(done, "party = 'Democrat' and answer = 'Yes'")
    assert set(done.find("party = 'Democrat' and party_answer = 'Yes'", 3000)) == merry


def test_mistakes_say_what_to_do(run):
    done = run()
    for who, message in [
        ("wages = 'No'", "Did you mean 'wage'"),
        ("wage = 'no'", "Did you mean 'No'"),
        ("wage = 'Perhaps'", "wage holds 'No', 'Yes'"),
        ("wage =", "Write a SQL condition"),
    ]:
        with pytest.raises(manyfolk.InputError, match=message):
            done.find(who)
    with pytest.raises(manyfolk.InputError, match="at least one"):
        done.find("true", -1)
    with pytest.raises(manyfolk.InputError, match="no arm 'warned'"):
        done.find("true", arm="warned")
    with pytest.raises(manyfolk.InputError, match="from 1 to 20 people, not 0"):
        done.talk([])


def test_each_of_those_kept_apart_remembers_only_their_own_words(run, server):
    done = run(questions={"wage": WAGE})
    (keen,), (wary,) = done.find("wage = 'Yes'"), done.find("wage = 'No'")
    group = done.talk([keen, wary], apart=True)
    server.text = lambda prompt: "Plums." if 'My answer is "No"' in prompt else "Figs."
    assert group.ask("Name a fruit.") == {keen: "Figs.", wary: "Plums."}
    server.text = lambda prompt: " ".join(["It was", *(word for word in ("Figs.", "Plums.") if word in prompt)])
    assert group.ask("Which was that?") == {keen: "It was Figs.", wary: "It was Plums."}


def test_a_missing_reply_is_none_and_no_reply_at_all_stops(run, server):
    done = run()
    (keen,), (wary,) = done.find("wage = 'Yes'"), done.find("wage = 'No'")
    server.text = lambda prompt: "" if 'My answer is "No"' in prompt else "Figs."
    assert done.talk([keen, wary], apart=True).ask("Name a fruit.") == {keen: "Figs.", wary: None}
    with pytest.raises(manyfolk.RunStopped, match="no reply"):
        done.talk(wary).ask("Name a fruit.")


def test_a_group_hears_what_each_has_said_and_nothing_of_one_who_gave_no_reply(run, server):
    done = run()
    (keen,), (wary, silent) = done.find("wage = 'Yes'"), done.find("wage = 'No'", 2)
    group = done.talk([keen, silent, wary])

    def reply(prompt):
        own = "Plums" if 'answered "No"' in prompt else "Figs"
        return "" if f"Next is Person {silent}:" in prompt else f"{own} after {prompt.count(' after ')}."

    server.text = reply
    assert group.ask("Name a fruit.") == {keen: "Figs after 0.", silent: None, wary: "Plums after 1."}
    assert group.ask("Again?") == {keen: "Figs after 2.", silent: None, wary: "Plums after 3."}
    heard = [int(group.ask(f"And {number}?")[keen].split()[-1][:-1]) for number in range(20)]
    assert min(heard[8:]) >= 14 and max(heard) <= 30
