"""Everyone's minds, which take in events and texts, and shift the odds of people's decisions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import polars as pl
from scipy.special import expit, logit

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import HOUR, TICK
from manyfolk.minds import emotions, needs
from manyfolk.minds.appraisal import Appraisal, Appraiser
from manyfolk.minds.columns import Columns
from manyfolk.minds.memory import NOTHING, Memory
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.responses import Decision, Responses
from manyfolk.minds.wording import Wording
from manyfolk.minds.words import WORDS
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import Question, fill
from manyfolk.predictors.similarity import Similarity

_EVERYDAY = ("hunger", "fatigue", "joy")
"""The states that people reach in any run, so that the model is sure to be asked about them."""
Log = Callable[[Ints, str, str, float], None]
"""Records a memory, given its people, its kind (event, perception or thought), its sentence and its importance."""


@dataclass(frozen=True)
class Event:
    """Something that happens to people: the sentence that they remember, its importance, and how it feels."""

    sentence: str
    importance: float
    emotions: Mapping[str, float]
    unease: float = 0.0


@dataclass(frozen=True)
class ModelServices:
    """The language model's gateway, the measure of similarity between texts, and the wording to use."""

    gateway: Gateway
    similarity: Similarity
    wording: Wording = field(default_factory=Wording)


def stance(name: str, topic: str) -> Decision:
    """The decision that asks whether a person is for or against a topic."""
    asked = WORDS["topic"]["stance"]
    return Decision(name, fill(asked["text"], {"topic": topic}), tuple(asked["options"]))


def initial_column(topic: str) -> str:
    """The name of the column that holds the attitudes on a topic with which people began."""
    return f"{topic}_at_first"


def cue_questions(decision: Decision) -> Iterator[tuple[Question, bool]]:
    """Each question that `Minds.logit_shift` may ask about a decision, and whether it is sure to be asked."""
    yield decision.question(WORDS["usual"]), True
    yield from ((decision.question(WORDS["states"][name]), name in _EVERYDAY) for name in decision.states)
    if decision.memories:
        for sentence in (*decision.memories, WORDS["ordinary_memory"]):
            yield decision.question(as_memory(sentence)), False


class Minds:
    """The needs, emotions, attitudes and memories of everyone in one replicate.

    All that changes is kept in `columns` and `shared`. With no model, people remember texts but do not react to them.
    """

    def __init__(
        self,
        columns: Columns,
        shared: Columns,
        topics: Mapping[str, str],
        services: ModelServices | None,
        log: Log,
        parameters: MindParameters,
    ) -> None:
        self.columns, self.shared, self.topics, self.services, self._log = columns, shared, topics, services, log
        self.parameters = parameters
        self.memory = Memory(columns, parameters)
        self.appraiser = Appraiser(services.gateway, services.wording, parameters) if services else None
        self.responses: Responses | None = None
        self.appraise = cache(self.appraiser.appraise if self.appraiser else lambda _: Appraisal({}, {}))
        self.roughness = cache(self.appraiser.roughness if self.appraiser else lambda _: 0.0)

    def set_profiles(self, people: pl.DataFrame) -> None:
        """Sets the profiles that the model is asked about. Call it again whenever a profile changes."""
        self.responses = Responses(self.services.gateway, people, self.services.wording) if self.services else None

    def start(self, size: int, attitudes: Mapping[str, Floats] = {}) -> None:
        """Adds the minds' columns. On a topic missing from `attitudes`, people begin with the raw model's answer."""
        needs.start_needs(self.columns, size)
        emotions.start_emotions(self.columns, size)
        self.memory.start(size)
        self.columns["stirred"] = np.zeros(size, bool)
        self.columns["felt"] = np.zeros((size, len(emotions.EMOTIONS)), np.float32)
        self.shared["hours_felt"] = np.zeros(1)
        for name, topic in self.topics.items():
            held = attitudes.get(name, np.full(size, 0.5))
            if self.responses and name not in attitudes:
                held = self.responses.of_people(stance(name, topic).question(), name)[:, 0]
            self.columns |= {column: held.astype(np.float32) for column in (name, initial_column(name))}
        self.shared |= {name: np.zeros(0, str) for name in ("sentences", "news", "weather")}
        self.shared["news_at"] = np.zeros(0, int)
        self.shared["usual_attitudes"] = np.array([self.columns[name].mean() for name in self.topics])

    def tick(self, now: int, seconds: int = TICK) -> None:
        """Fades emotions over one step, and once an hour adds their levels to the day's totals."""
        emotions.fade(self.columns, seconds / HOUR, self.parameters)
        if now % HOUR == TICK:
            self.columns["felt"] += np.column_stack([self.columns[name] for name in emotions.EMOTIONS])
            self.shared["hours_felt"] += 1

    def sentence_number(self, sentence: str) -> int:
        """The number under which memories store a sentence. A new sentence gets the next number."""
        if sentence not in self.shared["sentences"]:
            self.shared["sentences"] = np.append(self.shared["sentences"], sentence)
        return int(np.argmax(self.shared["sentences"] == sentence))

    def experience(self, rows: Ints, event: Event, now: int) -> None:
        """Has people feel an event and remember it, along with any emotion that was strong enough to notice."""
        if not len(rows):
            return
        emotions.stir(self.columns, rows, {**event.emotions, "unease": event.unease})
        self._remember(rows, "event", event.sentence, event.importance, now)
        for name, jump in event.emotions.items():
            if jump >= self.parameters.emotion_noticed:
                felt = fill(WORDS["feeling"]["memory"], {"felt": WORDS["felt"][name]})
                self._remember(rows, "perception", felt, min(jump, event.importance) / 2, now)

    def hear(self, rows: Ints, text: str, now: int) -> None:
        """Has people read a text, which weakens their memory of similar news, stirs emotions and moves attitudes."""
        appraisal = self.appraise(text)
        earlier = [news for news in self._fresh_news(now) if news != text]
        if self.services and earlier:
            unrelated, same_subject = self.parameters.ramp("displacement")
            for news, alike in zip(earlier, self.services.similarity(text, earlier), strict=True):
                share = np.clip((alike - unrelated) / (same_subject - unrelated), 0, 1)
                self.memory.displace(rows, self.sentence_number(as_news(news)), share)
        keep = self.shared["news"] != text
        self.shared["news"] = np.append(self.shared["news"][keep], text)
        self.shared["news_at"] = np.append(self.shared["news_at"][keep], now)
        self._take_in(rows, as_news(text), appraisal, now)
        if self.appraiser is None or self.responses is None:
            return
        for name, topic in self.topics.items():
            if sure := self.appraiser.concerns(text, topic):
                towards, away = self.responses.to_text(stance(name, topic), rows, text).T
                held = self.columns[name][rows].clip(1e-3, 1 - 1e-3)
                self.columns[name][rows] = expit(
                    logit(held) + self.parameters.attitude_change * sure * (towards - away)
                )

    def see_weather(self, text: str, now: int) -> None:
        """Sets the weather, which shifts everyone's decisions by how rough it is, until it next changes."""
        self.shared["weather"] = np.array([text])
        appraisal = self.appraise(text)
        danger = appraisal.subjects.get("danger", 0) * self.roughness(text)
        appraisal = replace(appraisal, subjects={**appraisal.subjects, "danger": danger})
        self._take_in(np.arange(len(self.columns["stirred"])), as_weather(text), appraisal, now)
        self.columns["stirred"][:] = True

    def think(self, rows: Ints, thought: str, importance: float, now: int) -> None:
        """Has people remember a thought of their own."""
        self._remember(rows, "thought", thought, importance, now)

    def keep_in_mind(self, rows: Ints, sentences: Ints, importance: float, now: int) -> None:
        """Has each person remember their own numbered sentence, and logs it if it is new to them."""
        new = (self.columns["remembered"][rows] != sentences[:, None]).all(axis=1)
        self.memory.add(rows, sentences, importance, now)
        for number in np.unique(sentences[new]):
            self._log(rows[new & (sentences == number)], "event", str(self.shared["sentences"][number]), importance)

    def end_day(self, now: int) -> Columns:
        """Sets each person's thought for the day, and returns their mean emotions and their present attitudes."""
        self.memory.reflect(now)
        thoughts = self.columns["thought"]
        for number in np.setdiff1d(thoughts, [NOTHING]):
            self._log(np.flatnonzero(thoughts == number), "thought", str(self.shared["sentences"][number]), 0.0)
        felt = (self.columns["felt"] / max(self.shared["hours_felt"][0], 1)).astype(np.float32)
        self.columns["felt"][:], self.shared["hours_felt"][:] = 0, 0
        return dict(zip(emotions.EMOTIONS, felt.T, strict=True)) | {
            name: self.columns[name].copy() for name in self.topics
        }

    def logit_shift(self, decision: Decision, rows: Ints, now: int) -> Floats:
        """[row, option]: what needs, mood, memories, attitudes, news and weather add to a decision's log odds."""
        total = np.zeros((len(rows), len(decision.options)), np.float32)
        responses = self.responses
        if responses is None:
            return total
        parameters = self.parameters

        def add(weight: float, strengths: Floats, shift: Callable[..., Floats], *cue: str) -> None:
            some = np.flatnonzero(strengths)
            if len(some):
                scaled = parameters.cue_weight * weight * strengths[some, None]
                total[some] += scaled * shift(decision, rows[some], *cue)

        for name in decision.states:
            weight, level = parameters.emotion_weight, self.columns[name][rows]
            if name in needs.NEEDS:
                weight, level = parameters.need_weight, needs.pressure(level, parameters.need_felt)
            add(weight, level, responses.state_shift, WORDS["states"][name], WORDS["usual"])
        for sentence in np.intersect1d(decision.memories, self.shared["sentences"]):
            prefaces = [as_memory(sentence), as_memory(WORDS["ordinary_memory"])]
            hold = self.memory.hold(rows, self.sentence_number(sentence), now)
            add(parameters.memory_weight, hold, responses.state_shift, *prefaces)
        for (name, topic), usual in zip(self.topics.items(), self.shared["usual_attitudes"], strict=True):
            prefaces = [fill(held, {"topic": topic}) for held in WORDS["topic"]["held"]]
            leaning = self.relevance(topic, decision) * (self.columns[name][rows] - usual)
            add(parameters.attitude_weight, leaning, responses.state_shift, *prefaces)
        for text in self._fresh_news(now):
            if sure := self.relevance(text, decision):
                hold = self.memory.hold(rows, self.sentence_number(as_news(text)), now)
                add(parameters.news_weight, sure * hold, responses.to_text, text)
        for text in self.shared["weather"].tolist():
            roughness = np.full(len(rows), self.weather_relevance(text, decision))
            add(parameters.weather_weight, roughness, responses.to_text, text)
        return total

    def relevance(self, text: str, decision: Decision) -> float:
        """How surely a text is about one of the subjects that bear on a decision, from 0 to 1."""
        return max((self.appraise(text).subjects[subject] for subject in decision.subjects), default=0.0)

    def weather_relevance(self, text: str, decision: Decision) -> float:
        """How much the weather bears on a decision: its roughness, or 0 if weather has no bearing on it."""
        return self.roughness(text) if "weather" in decision.subjects else 0.0

    def _take_in(self, rows: Ints, sentence: str, appraisal: Appraisal, now: int) -> None:
        """Has people experience an appraised text as an event, and marks them to rethink if it has any subject."""
        alarm = self.parameters.unease_from_danger * appraisal.subjects.get("danger", 0)
        importance = max([self.parameters.least_importance, *appraisal.subjects.values(), *appraisal.emotions.values()])
        self.experience(rows, Event(sentence, importance, appraisal.emotions, alarm), now)
        self.columns["stirred"][rows] |= any(appraisal.subjects.values())

    def _fresh_news(self, now: int) -> list[str]:
        """The texts that were told recently enough to still influence anyone."""
        fresh: list[str] = self.shared["news"][self.shared["news_at"] > now - 3 * self.memory.half_life].tolist()
        return fresh

    def _remember(self, rows: Ints, kind: str, sentence: str, importance: float, now: int) -> None:
        self.memory.add(rows, self.sentence_number(sentence), importance, now)
        self._log(rows, kind, sentence, importance)


def as_news(text: str) -> str:
    """The sentence with which a person remembers reading a text."""
    return fill(WORDS["news"], {"text": text})


def as_weather(text: str) -> str:
    """The sentence with which a person remembers a change of weather."""
    return fill(WORDS["weather"], {"text": text})


def as_memory(sentence: str) -> str:
    """The words with which a prompt reminds a person of a remembered sentence."""
    return fill(WORDS["remembering"], {"text": sentence})
