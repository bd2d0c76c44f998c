import numpy as np
import pytest

from manyfolk.core.clock import DAY
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.persuasion import Persuasion, share_kept
from manyfolk.predictors.effects.trust import CAUTIOUS

ROWS = np.arange(3)


@pytest.fixture
def held():
    columns = {"stirred": np.zeros(3, bool), "tax": np.array([0.2, 0.5, 0.99], np.float32)}
    return columns, Persuasion(columns, ["tax"], MindParameters())


def test_half_is_gone_in_a_week_and_a_third_is_left_after_a_month(held):
    columns, persuasion = held
    persuasion.move("tax", ROWS, 0.05)
    assert columns["tax"] == pytest.approx([0.25, 0.55, 1])
    for days, total, left in ((7, 7, 0.49), (23, 30, 0.34)):
        persuasion.fade(days * DAY)
        assert (columns["tax"][0] - 0.2) / 0.05 == pytest.approx(left, abs=0.01)
        assert share_kept(MindParameters(), total * DAY) == pytest.approx(left, abs=0.01)


def test_repeating_a_text_soon_stops_adding_and_its_opposite_still_works(held):
    columns, persuasion = held
    for _ in range(50):
        persuasion.move("tax", ROWS, 0.05)
    assert columns["tax"][0] == pytest.approx(0.2 + 0.16, abs=1e-3)
    persuasion.move("tax", ROWS, -0.05)
    assert columns["tax"][0] == pytest.approx(0.2 + 0.11, abs=1e-3)


def test_a_text_has_the_same_effect_in_every_world(town):
    def effects(worlds):
        timeline = [{"tell": "Bikes are great.", "arms": ["told"]}, {"live": "3 days"}]
        people = {"size": 300, "describe": ["gender"]}
        run = town(
            people=people, worlds=worlds, topics={"bikes": "cycling"}, arms=["control", "told"], timeline=timeline
        )
        return run.effects.filter(measure="bikes", subgroup="all").sort("time")["estimate"].to_numpy()

    first = CAUTIOUS.weight * (20 / 21 - 1 / 2)
    expected = [first * share_kept(MindParameters(), days * DAY) for days in (1, 2, 3)]
    assert effects({"town": {}}) == pytest.approx(expected, rel=0.01)
    assert effects({"social": {"persuasion": 0}}) == pytest.approx(expected, rel=0.01)
