import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyfolk import InputError
from manyfolk.features.survey.humans.coding import code_answers
from manyfolk.features.survey.interview import Interviewee
from manyfolk.features.survey.questions import MOST_NUMBERS, QuestionSettings, items, round_numbers
from manyfolk.predictors.backends.protocol import Prompt
from manyfolk.predictors.replies import tidy_reply


@pytest.mark.parametrize(
    ("ends", "numbers"),
    [
        ((1, 7), range(1, 8)),
        ((0, 100), range(0, 101, 10)),
        ((18, 45), (18, 20, 25, 30, 35, 40, 45)),
        ((-2, 2), range(-2, 3)),
    ],
)
def test_numbers_are_round(ends, numbers):
    assert round_numbers(*map(float, ends)) == tuple(numbers)


@given(st.integers(-(10**6), 10**6), st.floats(0.01, 10**6))
def test_numbers_span_any_range(low, width):
    numbers = round_numbers(float(low), low + width)
    assert (numbers[0], numbers[-1]) == (low, low + width) and len(numbers) <= MOST_NUMBERS


def test_a_range_too_wide_to_average_is_refused():
    with pytest.raises(ValueError, match="larger unit"):
        QuestionSettings(text="How many?", type="number", range=(0, 1e308))


def test_humans_numbers_keep_their_mean_and_strays_are_noted():
    (item,), notes = items("warmth", QuestionSettings(text="How warm?", type="number", range=(0, 100))), []
    answers = code_answers(pl.Series("q", [998, None, *[85, 0, 33] * 20]), {}, item, (), notes)
    assert answers @ item.values == pytest.approx([np.nan, np.nan, *[85, 0, 33] * 20], nan_ok=True)
    assert "'998'" in notes[0]


def test_an_interview_holds_the_profile_and_puts_the_relevant_answer_last():
    person = Interviewee("I am a nurse.", ["News."], [("Ban rifles?", "Oppose"), ("Cut taxes?", "Support")])
    turns = [message.content for message in person.prompt([], "What about rifles?", 1).messages]
    assert turns[2] == "I am a nurse." and "News." in turns[3]
    assert "Ban rifles?" in turns[-3] and "Oppose" in turns[-2]


def test_a_reply_cut_short_loses_only_its_broken_sentence():
    assert tidy_reply(Prompt(()), 'It costs $1.50. I said "no." And then I') == 'It costs $1.50. I said "no."'
    assert tidy_reply(Prompt(()), "no full stop") == "no full stop"


@pytest.mark.parametrize(
    ("question", "given", "recode"),
    [
        ({"options": ["Yes", "No"]}, ["Y", "No", "No"], {}),
        ({"options": ["Yes", "No"]}, ["Yes", "No", "Favor"], {"Favour": "Yes"}),
        ({"type": "scale", "options": ["Low", "Medium", "High"]}, [0, 1, 2, 2], {}),
        ({"type": "number", "range": [0, 8]}, [1, 2, 3, 14], {}),
    ],
)
def test_another_coding_is_not_mistaken_for_missing_answers(question, given, recode):
    (item,) = items("q", QuestionSettings(text="?", **question))
    with pytest.raises(InputError, match="The column 'q1'"):
        code_answers(pl.Series("q1", given), recode, item, (), [])
