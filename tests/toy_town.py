"""A toy model for townspeople, and a way to live a town step by step."""

import zlib

import numpy as np
import polars as pl

from manyfolk.core.clock import HOUR, TICK
from manyfolk.core.progress import Progress
from manyfolk.core.shards import Shards
from manyfolk.engine.simulation.life import ReplicateKey
from manyfolk.engine.simulation.loop import SimulationLoop
from manyfolk.minds.minds import ModelServices
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.similarity import Similarity

# What in a prompt makes an option twenty times as likely.
PULLS = {
    "Yes": [*(f'{text}"\nAre people here told' for text in ("loose downtown.", "Flee.")), "Is this about cycling"],
    "Afraid": ["loose downtown.", "Flee."],
    "An emergency": ["tiger", "Flee."],
    "Weather": ["pouring"],
    "Dangerous": ["pouring", "tiger", "Flee."],
    "Transport": ["buses are free", "cycling", "Fuel is dear"],
    "An event": ["fair is on"],
    "Much more": ['free."\nWill you take the bus', 'on today."\nWill you go out'],
    "Much less": ['dear."\nWill you drive'],
    "Leave town": ["Flee"],
    "Go to a shelter": ["Take cover"],
    "For": ["Bikes are great"],
    "Strongly support": ["Bikes are great"],
    "Stay indoors": [
        "afraid",
        "very sad",
        "very angry",
        "disgusted",
        "surprised",
        "unsafe",
        "was closed",
    ],
    "Go out as usual": ["very happy", "lonely"],
    "Eat": ["very hungry"],
    "Sleep": ["exhausted"],
    "Park": ["lonely"],
    "Keep close to home": ["afraid"],
    "Cycle": ["in favor of cycling"],
    "Walk": ["tried to drive"],
    "Exercise": ["going to Go running"],
    "Work": ["going to Start work"],
    "Office": ["going to Start work"],
    "Home": ["going to Wake", "going to Go to bed"],
    "Relax": ["going to Wake"],
}
PULLS["Sleep"] += ["going to Go to bed"]
PULLS["Park"] += ["going to Go running"]
USUAL = ("Something else", "Carry on as usual", "No", "Safe", "Neutral")
PULLS |= {"Today": ["When is"], "Here": ["Where is"]}
PLAN = "09:00 Start work\n5:00 PM - Go running\n10:00 Go to bed\n"


def townsfolk(prompt, options):
    weights = np.array(
        [
            (3 if option in USUAL else 1) * (20 if any(cue in prompt for cue in PULLS.get(option, ())) else 1)
            for option in options
        ]
    )
    return (weights / weights.sum()).tolist()


def bag_of_words(_, texts):
    vectors = np.zeros((len(texts), 256))
    for vector, text in zip(vectors, texts, strict=True):
        vector[
            [zlib.crc32(word.strip('".?:').lower().encode()) % 256 for word in text.split() if len(word) > 3] or [0]
        ] = 1
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).tolist()


class ToyModel:
    """Stands in for a back end, without a server's overhead."""

    def connect(self, meter): ...

    def identity(self):
        return {"name": "toy"}

    def show(self, choice):
        return f"{choice.question}\n{choice.persona}"

    def choose(self, choices, meter):
        yield {place: townsfolk(self.show(choice), choice.options) for place, choice in enumerate(choices)}


class KeptRows:
    """Stands in for a replicate's writer, and keeps its rows in memory."""

    def __init__(self):
        self.tables = {}

    def add(self, table, rows):
        self.tables.setdefault(table, []).append(rows)

    def saved(self):
        return None

    def is_due(self, period):
        return False


class ToyReplicate:
    """One replicate of a planned study, which a test takes through the engine's steps."""

    def __init__(self, plan, cache):
        gateway = Gateway(
            CachedModelClient(ToyModel(), AnswerCache(cache), Meter(), Progress()), plan.population, 1, None
        )
        services, key = (
            ModelServices(gateway, Similarity(AnswerCache(cache))),
            ReplicateKey("control", 0, "anchored"),
        )
        self._rows, self._town = KeptRows(), plan.setup.feature_worlds[0]
        self._loop = SimulationLoop(plan.setup, key, services, {}, self._rows, Shards())
        self.life = self._loop.life
        self.columns, self.everyone = self.life.columns, np.arange(self.life.size)

    def live(self, hours, each_step=lambda living: None):
        for _ in range(round(hours * HOUR / TICK)):
            each_step(self)
            self._loop.step()
        return self

    def end(self):
        """The day's trips so far."""
        self._town.end_period(self.life)
        return pl.concat(self._rows.tables["trips"])


class Counter:
    """Counts the steps that it lives through, and may be cut off."""

    def __init__(self, stop=None):
        self.steps, self.stop = 0, stop

    def start(self, life):
        life.columns["coins"] = np.zeros(life.size)

    def act(self, life):
        self.steps += 1
        if self.steps == self.stop:
            raise KeyboardInterrupt
        life.columns["coins"] += life.random("coin") < 0.5

    def settle(self, life):
        life.measure("coins", life.columns["coins"])
