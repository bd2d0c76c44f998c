"""The catalogue of every text that people send. Each is written and appraised once, and then known by its number."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Floats, Ints
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social import readings
from manyfolk.features.social.decisions import WORDS
from manyfolk.features.social.writing import VOICES, reply_request, request, stock_requests, written
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.own_words import OwnWords
from manyfolk.minds.persuasion import on_topic
from manyfolk.minds.responses import stages_of
from manyfolk.predictors.backends.protocol import Missing
from manyfolk.predictors.question import fill
from manyfolk.predictors.replies import tidy_reply

NO_TOPIC = -1
_AROUSING = [EMOTIONS.index(name) for name in ("anger", "fear", "joy", "surprise")]


class Catalogue:
    """The texts of one replicate, with each one's topic, stance, effect and emotions, which are read by name as arrays.

    The study's posts come first, then small talk and remarks in each voice, and then spotlight people's own.
    """

    def __init__(self, life: Life, stories: Sequence[str]) -> None:
        self._life, self.stories, self._topics = life, stories, list(life.minds.topics.values())
        self._flags: dict[tuple[str | None, int], Flags] = {}
        life.columns["voice"] = stages_of(life.people)
        life.columns["own_words"] = np.full((life.size, len(self._topics) + 1), -1, np.int32)
        services = life.minds.services
        requests = stock_requests(life.minds.topics, life.seed)
        stock = written(services.gateway, requests) if services else [WORDS["unwritten"]] * len(requests)
        self._stock = stock
        subjects = (np.arange(len(stock)) // VOICES + 1) // 2 - 1
        sides = np.append(np.ones(len(stories)), 1 - np.arange(len(stock)) // VOICES % 2)
        self._add(
            [*stories, *stock], np.append([self._topic_of(story) for story in stories], subjects), sides.astype(float)
        )

    def __len__(self) -> int:
        return len(self["text"])

    def __getitem__(self, name: str) -> np.ndarray:
        return self._life.shared[f"words {name}"]

    def words_of(self, rows: Ints, topics: Ints, sides: Ints) -> Ints:
        """The number of the text that each person would send on their topic and side, or as small talk."""
        columns = self._life.columns
        stock = len(self.stories) + VOICES * np.where(topics < 0, 0, 1 + 2 * topics + sides) + columns["voice"][rows]
        own = columns["own_words"][rows, topics]
        return np.where(own < 0, stock, own)

    def stock_remarks(self, topic: int) -> list[str]:
        """The remarks against a topic, and then those for it."""
        return self._stock[VOICES * (1 + 2 * topic) :][: 2 * VOICES]

    def write_own(self, rows: Ints) -> None:
        """Has the model write these people's own small talk and remarks for the day, from what they have in mind."""
        life, minds = self._life, self._life.minds
        if minds.services is None or not len(rows):
            return
        own = OwnWords(minds, minds.services.gateway)
        requests = []
        for name, topic in [*minds.topics.items(), ("", None)]:
            seeds = (life.uniform_draw(rows, "own words", name, life.day) * 2**31).astype(int).tolist()
            for row, seed in zip(rows, seeds, strict=True):
                mind = own.in_mind(row, topic or WORDS["writing"]["chat"], life.second)
                side = int(bool(topic) and life.columns[name][row] > 0.5)
                requests.append(request(own.persona(life.people, row), mind, topic, side, seed))
        life.columns["own_words"][rows] = len(self) + np.arange(len(requests)).reshape(-1, len(rows)).T
        subjects = np.repeat([*range(len(self._topics)), NO_TOPIC], len(rows))
        self._add(written(minds.services.gateway, requests), subjects, np.full(len(requests), 0.5))

    def write_replies(self, rows: Ints, got: Ints) -> Ints:
        """Has each person answer a text. It gives the answers' numbers, or -1 where the model wrote none."""
        life, minds = self._life, self._life.minds
        assert minds.services
        own, names, requests = OwnWords(minds, minds.services.gateway), list(minds.topics), []
        seeds = (life.uniform_draw(rows, "reply", life.second) * 2**31).astype(int).tolist()
        for row, words, seed in zip(rows, got, seeds, strict=True):
            text, on = minds.services.wording.of(str(self["text"][words])), self["topic"][words]
            topic, side = (self._topics[on], int(life.columns[names[on]][row] > 0.5)) if on >= 0 else (None, 0)
            mind = own.in_mind(row, text, life.second)
            requests.append(reply_request(own.persona(life.people, row), mind, text, topic, side, seed))
        replies = minds.services.gateway.write(requests, "answering messages")
        given = np.array([not isinstance(reply, Missing) for reply in replies], bool)
        numbers = np.where(given, len(self) + given.cumsum() - 1, -1)
        if texts := [tidy_reply(requests[place], str(replies[place])) for place in np.flatnonzero(given)]:
            self._add(texts, self["topic"][got[given]], np.full(len(texts), 0.5))
        return numbers

    def flagged(self, own_question: str | None) -> Flags:
        """Whether the supervisor flags each text. With no model, none is flagged."""
        key = (own_question, len(self))
        services = self._life.minds.services
        if key not in self._flags:
            asked, texts = readings.flag_question(own_question), self["text"].tolist()
            self._flags[key] = readings.read(services, texts, asked) > 0.5 if services else np.zeros(len(self), bool)
        return self._flags[key]

    def table(self) -> pl.DataFrame:
        minds = self._life.minds
        texts = [minds.services.wording.of(text) if minds.services else text for text in self["text"].tolist()]
        topics = pl.Series([*minds.topics, None], dtype=pl.String).gather(self["topic"])
        stances = np.where(self["topic"] < 0, np.nan, self["stance"])
        return pl.DataFrame(
            {"text": texts, "topic": topics, "stance": stances, "arousal": self["arousal"]}
        ).with_row_index("words")

    def _topic_of(self, story: str) -> int:
        sure = [self._life.minds.concerns(story, topic) for topic in self._topics]
        return int(np.argmax(sure)) if max(sure, default=0) > 0.5 else NO_TOPIC

    def _effects(self, texts: Sequence[str], number: int) -> Floats:
        """Each text's effect on a topic, less what the stock remarks of both sides share, which naming it does."""
        stock = self.stock_remarks(number)
        found = self._life.minds.effects([on_topic(text, self._topics[number]) for text in (*stock, *texts)])
        sizes = np.array([own.size for own in found])
        return sizes[len(stock) :] - sizes[: len(stock)].mean()

    def _add(self, texts: list[str], topics: Ints, sides: Floats) -> None:
        """Appraises texts and appends them. With no model, a remark has its sender's side, and moves nobody."""
        life, minds = self._life, self._life.minds
        topics = topics.astype(np.int32)
        stance = sides.astype(float)
        effect = np.zeros(len(texts))
        for number, topic in enumerate(self._topics):
            own = np.flatnonzero(topics == number)
            if minds.services and len(own):
                stance[own] = readings.stances(minds.services, [texts[place] for place in own], topic)
                effect[own] = self._effects([texts[place] for place in own], number)
        felt = np.zeros((len(texts), len(EMOTIONS)))
        if minds.appraiser:
            felt[:] = [list(minds.appraiser.emotions(text).values()) for text in texts]
        remembered = [minds.sentence_number(fill(WORDS["remembered"], {"text": text})) for text in texts]
        added = {"text": texts, "topic": topics, "stance": stance, "effect": effect}
        arousal = felt[:, _AROUSING].max(axis=1)
        if minds.services and (told := [place for place, text in enumerate(texts) if text in self.stories]):
            # A reader names one feeling for the facts, however they are put, so a story's tone is read as well.
            heated = readings.read(minds.services, [texts[place] for place in told], readings.question("flag"))
            arousal[told] = np.maximum(arousal[told], (2 * heated - 1).clip(0))
        added |= {"emotions": felt, "arousal": arousal, "sentence": remembered}
        for name, values in added.items():
            known = life.shared.get(f"words {name}")
            life.shared[f"words {name}"] = np.asarray(values) if known is None else np.concatenate([known, values])
