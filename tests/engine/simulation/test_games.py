"""A user's world in rounds, whose people write and choose with contexts of their own."""

import re
from pathlib import Path

import numpy as np
import pytest

import manyfolk

GUIDE = Path(__file__).parents[3] / "docs" / "how-to" / "build-a-game.md"


class Game:
    in_rounds = True

    def __init__(self, settle=lambda life: None, act=lambda life: None):
        self._does = {"settle": settle, "act": act}

    def start(self, life):
        pass

    def act(self, life):
        self._does["act"](life)

    def settle(self, life):
        self._does["settle"](life)


@pytest.fixture
def play(study, tmp_path):
    keys = {"model": study["model"], "people": {"size": 6, "describe": ["gender"]}, "timeline": [{"live": "2 days"}]}
    return lambda game, **own: manyfolk.Study(keys | own, worlds=[game]).run(tmp_path / "run", progress=False)


def test_the_guides_game_runs_and_talk_reaches_only_its_own_group(study, server, tmp_path, monkeypatch):
    (code,) = re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.S)
    assert len(code.splitlines()) < 60
    server.text = lambda prompt: "Give it all!"
    server.probabilities = lambda prompt, options: [
        0.998 if option == ("$10" if prompt.count("Give it all") == 1 else "$0") else 0.001 for option in options
    ]
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code.replace("study = {", f'study = {{"model": {study["model"]},'), names)
    gifts = names["run"].effects.filter(measure="gift", subgroup="all")
    assert gifts["time"].to_list() == [0, 1, 2, 3] and (gifts["estimate"] > 9).all()
    assert names["run"].table("chat")["person"].sort().to_list() == list(range(16))
    assert "4 days of one round each" in names["run"].report.read_text("utf-8")


def test_only_some_people_write_and_choose_and_a_missing_text_is_left_out(play, server):
    server.text = lambda prompt: "" if "number 2" in prompt else re.search(r"number \d|$", prompt)[0] or "Hi"
    seen = []

    def settle(life):
        who = np.arange(life.size) % 2 == 0
        texts = life.write("Say it.", who, lambda person: f"You are number {person}.")
        seen.append((life.hours, texts, life.choose("Well?", ["Yes", "No"], ["It would cost jobs."], who)[:, 0]))

    play(Game(settle))
    assert len(seen) == 2
    hours, texts, yes = seen[0]
    assert (hours, texts) == (24, {0: "number 0", 4: "number 4"})
    assert np.isnan(yes[1::2]).all() and yes[::2] == pytest.approx(0.62, abs=0.01)


@pytest.mark.parametrize(
    ("game", "keys", "message"),
    [
        (Game(), {"timeline": [{"live": "3 hours"}]}, "Give whole days"),
        (Game(), {"worlds": ["social"]}, "goes by the clock"),
        (Game(lambda life: life.write("Say it.", [1, 2])), {}, "6 booleans"),
        (Game(lambda life: life.write("Say it.", context="Hello")), {}, "must be a function"),
        (Game(act=lambda life: life.write("Say it.")), {}, "Do that in `settle`"),
        (Game(act=lambda life: life.choose("Well?", ["Yes", "No"], context=str)), {}, "Do that in `settle`"),
    ],
)
def test_mistakes_say_what_to_do(play, game, keys, message):
    with pytest.raises(manyfolk.InputError, match=message):
        play(game, **keys)
