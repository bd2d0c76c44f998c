import pytest

from manyfolk.features.survey.interview import Interviewee
from manyfolk.predictors.replies import tidy_reply

BALLOT = "It is election day.\nAnn Lee: wants cheap public housing.\nBo Diaz: wants a new bridge.\nWho do you vote for?"
VOTER = Interviewee(
    "I am a nurse.",
    (),
    [
        ("Do you support or oppose a ban on assault rifles?", "Oppose"),
        ("Should the city spend more on public buses?", "Yes"),
        ("Should the city spend more on parks?", "No"),
        (BALLOT, "I did not vote"),
    ],
)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What do you think about banning assault rifles?", "Oppose"),
        ("How do you feel about buses?", "Yes"),
        ("Who did you vote for, and why?", "I did not vote"),
        ("Have you ever fired an assault rifle?", None),
        ("What do you think about public schools?", None),
        ("What do you think about cheap housing?", None),
        ("What is your view of city spending?", None),
        ("Why?", None),
    ],
)
def test_a_reply_starts_from_a_recorded_answer_only_when_plainly_asked_for_that_view(question, answer):
    assert VOTER.prompt([], question, seed=0).lead == (f'I said "{answer}" because' if answer else "")


def test_an_answer_is_restated_once_and_stays_in_the_reply():
    first = VOTER.prompt([], asked := "What do you think of buses?", seed=0)
    said = tidy_reply(first, "I ride one. And I")
    assert said == 'I said "Yes" because I ride one.'
    assert tidy_reply(first, ", as a nurse, I must.") == 'I said "Yes" because, as a nurse, I must.'
    assert not VOTER.prompt([(asked, said)], "Tell me more about buses.", seed=0).lead
    assert VOTER.prompt([(asked, said)], "Tell me about parks.", seed=0).lead == 'I said "No" because'
