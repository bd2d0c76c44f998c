"""Everyone's minds, which take in events and texts, and shift the odds of people's decisions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.clock import DAY, HOUR, TICK
from manyfolk.minds import emotions, needs
from manyfolk.minds.appraisal import Appraisal, Appraiser
from manyfolk.minds.columns import Columns
from manyfolk.minds.memory import NOTHING, Memory
from manyfolk.minds.parameters import MindParameters
from manyfolk.minds.persuasion import Persuasion, on_intentions, on_topic
from manyfolk.minds.responses import Decision, Responses
from manyfolk.minds.wording import Wording
from manyfolk.minds.words import WORDS
from manyfolk.predictors.effects.sizing import Effect, EffectSizer
from manyfolk.predictors.effects.stimulus import Stimulus
from manyfolk.predictors.gateway import Gateway
from manyfolk.predictors.question import Question, fill
from manyfolk.predictors.similarity import Similarity

_PASSING = "outing"
"""The subject that counts only while a text is fresh in mind. Texts on the others persuade."""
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
    """The language model's gateway, the measure of similarity between texts, the wording, and what sizes effects."""

    gateway: Gateway
    similarity: Similarity
    wording: Wording = field(default_factory=Wording)
    sizer: EffectSizer = field(default_factory=EffectSizer)


def stance(name: str, topic: str) -> Decision:
    """The decision that asks whether a person is for or against a topic."""
    asked = WORDS["topic"]["stance"]
    return Decision(name, fill(asked["text"], {"topic": topic}), tuple(asked["options"]))


def initial_column(topic: str) -> str:
    """The name of the column that holds the attitudes on a topic with which people began."""
    return f"{topic}_at_first"


def cue_questions(decision: Decision) -> Iterator[Question]:
    """Each question that `Minds.logit_shift` may ask about a decision. None is sure, since a cue must first arise."""
    yield decision.question(WORDS["usual"])
    yield from (decision.question(WORDS["states"][name]) for name in decision.states)
    if decision.memories:
        for sentence in (*decision.memories, WORDS["ordinary_memory"]):
            yield decision.question(as_memory(sentence))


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
        deviate: Callable[[str], float] = lambda _: 0.0,
    ) -> None:
        """`deviate` gives this replicate's standard normal draw for an uncertain quantity, by its name."""
        self.columns, self.shared, self.topics, self.services, self._log = columns, shared, topics, services, log
        self.parameters, self._deviate = parameters, deviate
        self.memory = Memory(columns, parameters)
        self.persuasion = Persuasion(columns, list(topics), parameters)
        self.decisions: list[Decision] = []
        """The worlds' decisions that a text may bear on."""
        self.appraiser = Appraiser(services.gateway, services.wording, parameters) if services else None
        self.responses: Responses | None = None
        self.appraise = cache(self.appraiser.appraise if self.appraiser else lambda _: Appraisal())
        self.concerns = cache(self.appraiser.concerns if self.appraiser else lambda text, topic: 0.0)
        self.caution = cache(self._caution)
        self._intended = cache(self._intended_after)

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
        """Fades emotions over one step. Once an hour, it fades persuasion and adds emotions to the day's totals."""
        if seconds == DAY:
            self._add_up_emotions()
        emotions.fade(self.columns, seconds / HOUR, self.parameters)
        if now % HOUR == 0:
            self.persuasion.fade(max(seconds, HOUR))
        if now % HOUR == TICK:
            self._add_up_emotions()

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
        """Has people read a text, which weakens their memory of similar news, stirs emotions and persuades."""
        earlier = [news for news in self._fresh_news(now) if news != text]
        if self.services and earlier:
            unrelated, same_subject = self.parameters.ramp("displacement")
            for news, alike in zip(earlier, self.services.similarity(text, earlier), strict=True):
                share = np.clip((alike - unrelated) / (same_subject - unrelated), 0, 1)
                self.memory.displace(rows, self.sentence_number(as_news(news)), share)
        keep = self.shared["news"] != text
        self.shared["news"] = np.append(self.shared["news"][keep], text)
        self.shared["news_at"] = np.append(self.shared["news_at"][keep], now)
        self._take_in(rows, text, as_news(text), now)
        for name, topic in self.topics.items():
            if sure := self.concerns(text, topic):
                self.persuasion.move(name, rows, sure * self._drawn([on_topic(text, topic)])[0])
        for decision in self.decisions:
            if sure := self.relevance(text, decision, passing=False):
                for do, amount in zip(decision.intentions, self._intended(text, decision), strict=True):
                    if do:
                        self.persuasion.move(_intention(do), rows, sure * amount)

    def see_weather(self, text: str, now: int) -> None:
        """Sets the weather, which makes everyone as cautious as its text says, until it next changes."""
        self.columns["stirred"] |= any(map(self.caution, self.shared["weather"].tolist()))
        self.shared["weather"] = np.array([text])
        self._take_in(np.arange(len(self.columns["stirred"])), text, as_weather(text), now)

    def effects(self, stimuli: Sequence[Stimulus]) -> list[Effect]:
        """The calibrated effects of some texts, each in this replicate's wording."""
        services = self.services
        assert services
        reworded = {" ".join(text.split()): services.wording.of(text) for text in services.wording.paraphrases}
        worded = [own._replace(text=reworded.get(own.text, own.text)) for own in stimuli]
        return services.sizer.effects(services.gateway, worded, "persuading")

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
        """[row, option]: what needs, mood, memories, attitudes, texts and weather add to a decision's log odds."""
        total = np.zeros((len(rows), len(decision.options)), np.float32)
        for weight, strengths, *prefaces in self._cues(decision, rows, now) if self.responses else ():
            if self.responses and len(some := np.flatnonzero(strengths)):
                total[some] += (
                    weight * strengths[some, None] * self.responses.state_shift(decision, rows[some], *prefaces)
                )
        if decision.intentions and self.services:
            total += self.parameters.intention_weight * self.intentions(decision, rows, now)
        if decision.exposure:
            total -= np.outer(self._caution_of(rows, now), decision.exposure)
        return total

    def intentions(self, decision: Decision, rows: Ints, now: int) -> Floats:
        """[row, option]: how much more of each option people intend for what they have read, as a share of a scale."""
        total = np.zeros((len(rows), len(decision.options)), np.float32)
        for place, do in enumerate(decision.intentions):
            if (moved := self.persuasion.moved(_intention(do), rows)) is not None:
                total[:, place] = moved
        for text in self._fresh_news(now) if _PASSING in decision.subjects else ():
            if sure := self.appraise(text).subjects.get(_PASSING):
                total += sure * np.outer(self._hold(text, rows, now), self._intended(text, decision))
        return total

    def relevance(self, text: str, decision: Decision, passing: bool = True) -> float:
        """How surely a text is about one of the subjects that bear on a decision, from 0 to 1."""
        subjects = [own for own in decision.subjects if passing or own != _PASSING]
        return max((self.appraise(text).subjects.get(own, 0.0) for own in subjects), default=0.0)

    def _add_up_emotions(self) -> None:
        self.columns["felt"] += np.column_stack([self.columns[name] for name in emotions.EMOTIONS])
        self.shared["hours_felt"] += 1

    def _cues(self, decision: Decision, rows: Ints, now: int) -> Iterator[tuple[float, Floats, str, str]]:
        """Each personal cue's weight, its strength in these people, and the prefaces with it and without."""
        parameters = self.parameters
        for name in decision.states:
            weight, level = parameters.emotion_weight, self.columns[name][rows]
            if name in needs.NEEDS:
                weight, level = parameters.need_weight, needs.pressure(level, parameters.need_felt)
            elif decision.subjects or decision.exposure:
                level = emotions.lived(self.columns, name, rows)
            yield weight, level, WORDS["states"][name], WORDS["usual"]
        for sentence in np.intersect1d(decision.memories, self.shared["sentences"]):
            hold = self.memory.hold(rows, self.sentence_number(sentence), now)
            yield parameters.memory_weight, hold, as_memory(sentence), as_memory(WORDS["ordinary_memory"])
        for (name, topic), usual in zip(self.topics.items(), self.shared["usual_attitudes"], strict=True):
            held, against = (fill(own, {"topic": topic}) for own in WORDS["topic"]["held"])
            leaning = self.relevance(topic, decision) * (self.columns[name][rows] - usual)
            yield parameters.attitude_weight, leaning, held, against

    def _caution(self, text: str) -> float:
        heeded = any(decision.exposure for decision in self.decisions)
        return self.appraiser.caution(text) if self.appraiser and heeded else 0.0

    def _caution_of(self, rows: Ints, now: int) -> Floats:
        """Several texts mostly tell of one danger, so only the gravest that someone has in mind counts."""
        found = np.full(len(rows), max(map(self.caution, self.shared["weather"].tolist()), default=0.0))
        for text in filter(self.caution, self._fresh_news(now)):
            found = np.maximum(found, self.caution(text) * self._hold(text, rows, now))
        return found

    def _hold(self, text: str, rows: Ints, now: int) -> Floats:
        return self.memory.hold(rows, self.sentence_number(as_news(text)), now)

    def _intended_after(self, text: str, decision: Decision) -> Floats:
        amounts = np.zeros(len(decision.options))
        amounts[np.flatnonzero(decision.intentions)] = self._drawn(on_intentions(text, decision.intentions))
        return amounts

    def _drawn(self, stimuli: Sequence[Stimulus]) -> Floats:
        """The effects, each with this replicate's draw of its error."""
        draws = [self._deviate(f"{own.text} {own.question}") for own in stimuli]
        sizes, errors = np.array(self.effects(stimuli)).T
        return self.parameters.persuasion_weight * (sizes + errors * draws)

    def _take_in(self, rows: Ints, text: str, sentence: str, now: int) -> None:
        """Has people experience a text as an event, and marks them to rethink if it bears on what they do."""
        appraisal = self.appraise(text)
        bearing = max([self.relevance(text, own) for own in self.decisions] + [float(self.caution(text) > 0)])
        importance = max([self.parameters.least_importance, bearing, *appraisal.emotions.values()])
        emotions.note_from_text(self.columns, rows, appraisal.emotions)
        self.experience(rows, Event(sentence, importance, appraisal.emotions), now)
        self.columns["stirred"][rows] |= bearing > 0

    def _fresh_news(self, now: int) -> list[str]:
        """The texts that were told recently enough to still influence anyone."""
        fresh: list[str] = self.shared["news"][self.shared["news_at"] > now - 3 * self.memory.half_life].tolist()
        return fresh

    def _remember(self, rows: Ints, kind: str, sentence: str, importance: float, now: int) -> None:
        self.memory.add(rows, self.sentence_number(sentence), importance, now)
        self._log(rows, kind, sentence, importance)


def _intention(do: str) -> str:
    return f"to {do}"


def as_news(text: str) -> str:
    """The sentence with which a person remembers reading a text."""
    return fill(WORDS["news"], {"text": text})


def as_weather(text: str) -> str:
    """The sentence with which a person remembers a change of weather."""
    return fill(WORDS["weather"], {"text": text})


def as_memory(sentence: str) -> str:
    """The words with which a prompt reminds a person of a remembered sentence."""
    return fill(WORDS["remembering"], {"text": sentence})
