"""Checkpoints, and worlds of the user's own."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from toy import one
from toy_town import Counter, townsfolk

import manyfolk
from manyfolk import InputError
from manyfolk.study.schema import TABLES


def test_a_run_that_is_cut_off_goes_on_from_its_last_day_to_the_same_tables(study, server, toy_embeddings, tmp_path):
    server.probabilities = townsfolk
    study |= {
        "people": {"size": 300, "describe": ["gender", "employment"]},
        "worlds": {"town": {}},
        "topics": {"bikes": "cycling"},
        "spotlight": 2,
        "arms": ["control", "changed"],
        "timeline": [
            {"set": {"employment": "Retired"}, "who": "person < 50", "arms": ["changed"]},
            {"tell": "Bikes are great.", "at": "kind = 'shop'", "lasts": "2 days"},
            {"live": "23 hours"},
            {"ask": ["wage"]},
            {"tell": "Flee.", "arms": ["changed"]},
            {"live": "15 hours"},
            {"ask": ["wage"]},
        ],
    }
    whole = manyfolk.Study(study, worlds=[Counter()]).run(tmp_path / "whole", progress=False)
    with pytest.raises(KeyboardInterrupt):
        manyfolk.Study(study, worlds=[Counter(stop=228 + 200)]).run(tmp_path / "cut", progress=False)
    resumed = manyfolk.Study(study, worlds=[counter := Counter()]).run(tmp_path / "cut", progress=False)
    assert counter.steps == 228 - 144
    for table in {table.name for table in TABLES} - {"usage"}:
        assert whole.table(table).equals(resumed.table(table)), table


class Siren(Counter):
    def settle(self, life):
        life.tell(np.full(life.size, self.steps == 1), "Flee.")


def test_a_world_of_ones_own_can_send_the_town_away(study, server, toy_embeddings, tmp_path):
    server.probabilities = townsfolk
    study |= {"people": {"size": 200, "describe": ["gender"]}, "groups": [], "questions": {}, "worlds": ["town"]}
    run = manyfolk.Study(study, worlds=[Siren()]).run(tmp_path / "run", progress=False)
    assert one(run.estimates, measure="leave", option="mean")["estimate"] > 0.5


def test_a_world_of_ones_own_needs_no_town(tmp_path):
    timeline = [{"set": {"coins": 10}, "arms": ["rich"]}, {"live": "2 days"}]
    study = {"model": "none", "people": {"size": 200}, "arms": ["control", "rich"], "timeline": timeline}
    run = manyfolk.Study(study, worlds=[Counter()]).run(tmp_path / "run", progress=False)
    assert one(run.estimates, measure="coins", option="mean", arm="control", time=1)["estimate"] == pytest.approx(
        144, abs=2
    )
    effect = one(run.effects, measure="coins", option="mean", time=1)
    assert (effect["low"], effect["high"]) == pytest.approx((10, 10))
    with pytest.raises(InputError, match="no world to live in"):
        manyfolk.Study(study).run(tmp_path / "other")
    with pytest.raises(InputError, match="is not a world"):
        manyfolk.Study(study, worlds=[Counter])


def test_the_manuals_epidemic_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "how-to" / "write-a-world.md").read_text("utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "epidemic.py").write_text(code.replace("study = {", 'study = {"model": "none",').replace("5000", "800"))
    monkeypatch.chdir(tmp_path)
    run = runpy.run_path("epidemic.py")["run"]
    caught = run.estimates.filter(measure="caught", subgroup="all", arm="control")["estimate"]
    assert caught.is_sorted() and caught[-1] > 2 * caught[0]
    assert run.effects.filter(measure="caught", subgroup="all")["estimate"][-1] < 0


@pytest.mark.parametrize(
    ("keys", "place", "mend"),
    [
        ({"timeline": [{"live": "2"}]}, "timeline[0].live", "with its unit"),
        ({"timeline": [{"live": "25 minutes"}]}, "timeline[0].live", "steps of 10 minutes"),
        ({"timeline": [{"live": "1 day"}, {"weather": "Snow."}]}, "timeline[1]", "Nothing follows"),
        ({"timeline": [{"close": "Nowhere Lane"}]}, "timeline[0].close", "no street named"),
        ({"timeline": [{"close": {"places": "kind = 'scool'"}}]}, "timeline[0].close", "'school'"),
        ({"timeline": [{"set": {"hungr": 1}}]}, "timeline[0].set.hungr", "Did you mean 'hunger'?"),
        ({"timeline": [{"set": {"hunger": 5}}]}, "timeline[0].set.hunger", "from 0 to 1"),
        ({"timeline": [{"set": {"place": 5}}]}, "timeline[0].set.place", "can be set"),
        ({"timeline": [{"set": {"employment": "Retierd"}}]}, "set.employment", "Did you mean 'Retired'?"),
        ({"timeline": [{"set": {"fear": 1}, "who": "age > 200"}]}, "timeline[0].who", "Nobody"),
        (
            {"timeline": [{"tell": "Hi.", "who": "activity = 'work' and aeg > 3"}]},
            "timeline[0].who",
            "Did you mean 'age'?",
        ),
        ({"topics": {"home": "owning a home"}}, "topics.home", "another name"),
        ({"spotlight": "some"}, "spotlight", "a number of people, or all"),
        ({"timeline": [{"set": {"age": 80}}]}, "set.age", "age_group"),
        ({"timeline": [{"tell": "Hi.", "who": "activity = 'working'"}]}, "timeline[0].who", "Did you mean 'work'?"),
        ({"questions": {"fear": {"text": "?", "options": ["A", "B"]}}}, "questions.fear", "another name"),
        (
            {"worlds": {"town": {"activities": {"trips": {"do": "go", "places": "true"}}}}},
            "activities.trips",
            "another name",
        ),
        ({"start": "13/09/2023"}, "start", "2023-09-13"),
        ({"worlds": {"twon": {}}}, "worlds.twon", "Did you mean 'town'?"),
        ({"worlds": {"town": {"map": "none.osm.pbf"}}}, "worlds.town.map", "no file"),
        ({"worlds": {"town": {"country": "UK"}}}, "worlds.town.country", "two-letter"),
        ({"worlds": {"town": {"modes": {"walk": 30, "car": 30}}}}, "worlds.town.modes", "sum to 60"),
        ({"worlds": {"town": {"modes": {"tram": 100}}}}, "worlds.town.modes", "bus"),
        ({"worlds": {"town": {"taxis": 0, "modes": {"taxi": 50, "car": 50}}}}, "modes.taxi", "Add some `taxis`"),
        (
            {"worlds": None, "questions": {"q": {"text": "?", "options": ["A", "B"]}}, "spotlight": 3},
            "spotlight",
            "needs a world",
        ),
    ],
)
def test_a_mistake_names_its_place_and_its_mend(town, keys, place, mend):
    with pytest.raises(InputError) as caught:
        town(people={"size": 100}, **keys)
    assert place in str(caught.value) and mend in str(caught.value)
