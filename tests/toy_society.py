"""A toy model for the social world, and a way to live one by hand."""

import re
from datetime import date

import numpy as np
import polars as pl
from toy_town import ToyModel, townsfolk

from manyfolk.core.calendar import Calendar
from manyfolk.core.clock import HOUR, TICK
from manyfolk.core.parameters import Parameters
from manyfolk.core.progress import Progress
from manyfolk.engine.simulation.life import Life, ReplicateKey
from manyfolk.features.social.settings import SocialSettings
from manyfolk.features.social.social import Social
from manyfolk.minds.minds import ModelServices
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.similarity import Similarity

OUTRAGE, BLAND, HEATED = "Outrage at the bakery!", "The bakery opens at nine.", "Shame on the bakery!"


def sociable(prompt, options):
    """Is swayed to a remark's side, and angered by outrage."""
    text = "".join(re.findall(r'read this: "(.*?)"', prompt))
    said = re.findall(r"I (support|oppose)", text)[-1:]
    if "Supports" in options or ("Strongly support" in options and said):
        yes = said == ["support"]
    elif "Calm" in options or ("Angry" in options and "Outrage" in text):
        yes = "Outrage" in text or "Shame" in text
    else:
        return townsfolk(prompt, options)
    weights = np.array(
        [98 if (option in ("Supports", "Strongly support", "Angry")) == yes else 2 for option in options]
    )
    return (weights / weights.sum()).tolist()


class SociableModel(ToyModel):
    def choose(self, choices, meter):
        yield {place: sociable(self.show(own), own.options) for place, own in enumerate(choices)}

    def write(self, prompts, meter):
        yield {place: f"said so {prompt.seed}." for place, prompt in enumerate(prompts)}


class Society:
    """One history from eight in the morning, with its rows kept in memory."""

    def __init__(self, cache, attitudes=None, size=400, spotlight=(), **settings):
        population = build_population(PeopleSettings(size=size, describe=("gender", "party")), 1)
        gateway = Gateway(
            CachedModelClient(SociableModel(), AnswerCache(cache), Meter(), Progress()), population, 1, None
        )
        services, self.tables = ModelServices(gateway, Similarity(AnswerCache(cache))), {}
        topics = {} if attitudes is None else {"tax": "the tax"}
        calendar = Calendar(date(2023, 9, 13), 0)
        settings = SocialSettings(**settings)
        self.life = Life(
            population.table,
            ReplicateKey("control", 0, "anchored"),
            1,
            calendar,
            topics,
            services,
            self._record,
            parameters=Parameters([settings.parameters]),
        )
        self.life.minds.start(size, {name: np.resize(attitudes, size) for name in topics})
        self.world = Social(settings, population.describe, [OUTRAGE, BLAND], np.array(spotlight, int))
        self.world.start(self.life)
        self.columns, self.shared = self.life.columns, self.life.shared
        self.live(4)

    def post(self, story, authors=range(0, 400, 40)):
        self.world.post(self.life, np.array(authors), story)
        return self

    def live(self, hours):
        for _ in range(round(hours * HOUR / TICK)):
            self.world.act(self.life)
            self.world.settle(self.life)
            self.life.second += TICK
            self.life.minds.tick(self.life.second)
        return self

    def table(self, name):
        self.world.delivery.record()
        self.life.record_memories()
        return pl.concat(self.tables[name], how="diagonal_relaxed")

    def _record(self, table, rows):
        self.tables.setdefault(table, []).append(rows)
