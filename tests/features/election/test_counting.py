"""Levels, counts and files of votes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyfolk import InputError
from manyfolk.features.election.count import count
from manyfolk.features.election.returns import read_returns
from manyfolk.features.election.swing import weight_posterior
from manyfolk.stats.logits import from_logits
from manyfolk.stats.offsets import offsets

CLEAN = "state,Ames,Bell,turnout\nOH,1200,800,0.61\nUT,300,1500,0.5\n"


@given(st.integers(0, 1000), st.integers(2, 6), st.floats(0.1, 6))
def test_offsets_bring_every_place_to_its_target(seed, options, spread):
    random = np.random.default_rng(seed)
    logits, weights = random.normal(0, spread, (300, options)), random.random(300)
    places, targets = np.arange(300) % 3, random.dirichlet([2] * options, 3)
    moved = from_logits(logits + offsets(logits, weights, places, targets)[places])
    for place, target in enumerate(targets):
        assert np.average(moved[places == place], 0, weights[places == place]) == pytest.approx(target, abs=1e-3)


def test_the_tipping_point_takes_the_winner_past_half_and_a_tie_elects_nobody():
    first = np.array([[0.9, 0.52, 0.6, 0.2], [0.9, 0.4, 0.6, 0.2]])
    found = count(np.stack([first, 1 - first], axis=2), np.array([3, 2, 2, 3]), needs_majority=True)
    assert (found.seats.tolist(), found.elected.tolist(), found.tipping.tolist()) == (
        [[7, 3], [5, 5]],
        [0, -1],
        [1, -1],
    )


@pytest.mark.parametrize("true_weight", [0, 1])
def test_the_models_swing_is_trusted_as_far_as_it_came_true(true_weight):
    expected, noise = np.random.default_rng(0).normal(0, [[0.1], [0.05]], (2, 51))
    weight, _ = weight_posterior(expected, 0.3 + true_weight * expected + noise, np.eye(51) * 0.05**2)
    assert weight == pytest.approx(true_weight, abs=0.15)


@pytest.fixture
def read(tmp_path):
    def returns(text):
        (tmp_path / "votes.csv").write_text(text, "utf-8")
        found = read_returns(tmp_path / "votes.csv", (), ["Ames", "Bell", "Cole"], "state", ["OH", "UT"])
        return found.regions, found.options, found.votes.tolist(), found.turnout.tolist()

    return returns


def test_votes_as_a_spreadsheet_saves_them_are_the_same_votes(read):
    typed = (
        '\ufeffState,AMES,bell ,Turnout\r\nOhio,"1,200",800,61%\r\nutah,300,"1,500",50%\r\nTotal,"1,500","2,300",\r\n'
    )
    assert read(typed) == read(CLEAN) == (("OH", "UT"), ("Ames", "Bell"), [[1200, 800], [300, 1500]], [0.61, 0.5])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("UT", "Utha", "'Utha', where nobody lives"),
        ("UT", "Ohio", "'OH' twice"),
        ("Bell", "Bo", "at least two candidates"),
        ("turnout", "Colle", "'Colle', and none for 'Cole'"),
        ("1200,800,0.61\nUT,300,1500", "60,40,0.61\nUT,20,80", "seems to hold shares"),
        ("300,1500", "0,0", "no votes for 'UT'"),
        ("0.5", "", "in every row"),
    ],
)
def test_a_bad_file_of_votes_names_the_cause(read, old, new, cause):
    with pytest.raises(InputError, match=f"votes.csv.*{cause}"):
        read(CLEAN.replace(old, new))
