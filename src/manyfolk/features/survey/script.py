"""Works out from a timeline who has heard what, and sees which earlier answers, each time that a question is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Ints
from manyfolk.engine.settings.steps import Step, edited_values, wording_of
from manyfolk.engine.settings.worlds import WorldsSettings
from manyfolk.engine.simulation.profiles import edit_column, with_edits
from manyfolk.features.survey.factors import Factors, assign, factor_and_profile, placeholders
from manyfolk.features.survey.keys import SurveyStep
from manyfolk.features.survey.questions import QuestionSettings, items
from manyfolk.features.survey.world_states import depends_on_simulation, memorable, state_sentences
from manyfolk.minds.topics import TopicSettings
from manyfolk.people.conditions import select
from manyfolk.predictors.question import PLACEBO, Question, Situation
from manyfolk.stats.items import Item


@dataclass(frozen=True)
class ScheduledQuestion:
    """One question at one point of the timeline."""

    name: str
    question: QuestionSettings
    time: int
    """The number of the question's `ask` step among the timeline's, from 0."""
    messages: int
    """How many of the timeline's messages come before the question."""
    recalled: tuple[tuple[Item, int], ...]
    """The items whose answers are seen, with the time when each was given."""
    factors: Mapping[str, tuple[str, ...]]
    delegated: bool = False
    """Whether another feature asks the question and estimates its answers."""
    only_if: str | None = None
    """A measure of the same `ask`. Only those who chose its first option answer this question."""
    opening: bool = False
    """Whether the question gives a topic its first attitudes, and so is asked before the simulation."""
    world_states: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """In a study with worlds: the sentences that may tell a person's mood, and what they remember."""
    edits: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The values that the timeline may have given each attribute."""

    @property
    def states(self) -> dict[str, tuple[str, ...]]:
        """The states that the simulation records for this question, each with its possible values."""
        return {**self.world_states, **{edit_column(name): values for name, values in self.edits.items()}}

    @property
    def seen(self) -> list[str]:
        """The columns that hold what a person recalls or has lived through."""
        return [name for name in self.columns if name not in self.factors]

    @property
    def items(self) -> list[Item]:
        return items(self.name, self.question)

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The prompt's columns that are not attributes, and so differ between replicates, each with its values."""
        return {
            **{answer_column(item, time): item.options for item, time in self.recalled},
            **self.world_states,
            **self.factors,
        }


def answer_column(item: Item, time: int) -> str:
    return f"({item.measure} at {time})"


DrawnAnswers = dict[tuple[str, str, int], Ints]
"""The index [replicate, person] of the option drawn, or -1, by arm, measure and time. States are kept likewise."""


class Script:
    """The messages and the questions of a timeline. A feature that builds on the survey may subclass it."""

    def __init__(
        self,
        steps: Sequence[SurveyStep],
        questions: Mapping[str, QuestionSettings],
        factors: Factors,
        seed: int,
        worlds: WorldsSettings,
        topics: Mapping[str, TopicSettings],
    ) -> None:
        self.seed = seed
        written = wording_of(steps)
        paraphrases = {self._as_told(text): self._as_told(own) for text, own in written.paraphrases.items()}
        self.wording = replace(written, paraphrases=paraphrases)
        simulated = any(step.live for step in steps)
        self.memories = memorable(steps, worlds, topics)
        self.tells: dict[int, Step] = {
            number: step
            for number, step in enumerate(steps)
            if self._is_message(number, step) and not (simulated and depends_on_simulation(step, steps, worlds, topics))
        }
        """The messages that go into prompts, by their place in the timeline."""
        self.schedule: list[ScheduledQuestion] = []
        latest: dict[str, ScheduledQuestion] = {}
        asks = [(number, step) for number, step in enumerate(steps) if step.ask]
        for time, (number, step) in enumerate(asks):
            for name in step.ask:
                question = questions[name]
                earlier = [latest[other] for other in question.recall if other in latest]
                recalled = tuple((self._as_recalled(item), own.time) for own in earlier for item in own.items)
                texts = [question.text, *question.rows.values(), *(item.wordings[0] for item, _ in recalled)]
                messages = sum(place < number for place in self.tells)
                scheduled = ScheduledQuestion(name, question, time, messages, recalled, placeholders(texts, factors))
                if time == 0 and any(topic.question == name for topic in topics.values()):
                    scheduled = replace(scheduled, opening=True)
                elif simulated:
                    sentences = state_sentences(name, self.memories, worlds)
                    scheduled = replace(scheduled, world_states=sentences, edits=edited_values(steps))
                latest[name] = self._completed(scheduled)
                self.schedule.append(latest[name])
        self._pairings = [placeholders([question.text], factors) for question in questions.values()]

    def audiences(self, table: pl.DataFrame, called: str = "people") -> Flags:
        """Flags [row, message] for who meets each message's `who`, whatever their arm."""
        chosen = [select(table, step.who, ("timeline", number, "who"), called) for number, step in self.tells.items()]
        return np.array(chosen, dtype=bool).reshape(-1, table.height).T

    def told_in(self, arm: str, scheduled: ScheduledQuestion) -> Flags:
        """Flags the messages sent in an arm before a question. One with no text bears only on a delegated question."""
        going = [step.happens_in(arm) and bool(step.tell or scheduled.delegated) for step in self.tells.values()]
        return np.array(going, dtype=bool) & (np.arange(len(going)) < scheduled.messages)

    def texts(self, heard: Flags) -> tuple[str, ...]:
        texts = [step.tell for step, told in zip(self.tells.values(), heard, strict=True) if told and step.tell]
        return tuple(map(self._as_told, texts))

    def spoken(self, item: Item, arm: str) -> list[str | None]:
        """How a person would give each answer, and last no answer."""
        return [*item.options, None]

    def remembered_as(self, scheduled: ScheduledQuestion, item: Item, heard: Flags) -> str:
        """The words in which a person later remembers having been asked an item."""
        return item.wordings[0]

    def situation(self, scheduled: ScheduledQuestion, heard: Flags) -> Situation:
        """What a question's prompt holds besides the persona, for someone who has heard these messages."""
        others_heard = any(step.tell for step in list(self.tells.values())[: scheduled.messages])
        texts = self.texts(heard) or ((PLACEBO,) if others_heard else ())
        recalled = tuple((answer_column(item, time), item.wordings[0]) for item, time in scheduled.recalled)
        columns = tuple(scheduled.columns.items())
        return replace(
            self.wording.reading(texts), recalled=recalled, columns=columns, world_states=tuple(scheduled.world_states)
        )

    def question(self, scheduled: ScheduledQuestion, item: Item, heard: Flags) -> Question:
        of_profiles = any(factor_and_profile(name)[1] is not None for name in scheduled.factors)
        return Question(item.wordings, item.options, self.situation(scheduled, heard), of_profiles)

    def rows(
        self, people: pl.DataFrame, scheduled: ScheduledQuestion, arm: str, replicate: int, drawn_answers: DrawnAnswers
    ) -> pl.DataFrame:
        """The people, with their factors and the earlier answers that they see."""
        ids = people["person"].to_numpy()
        columns = assign(scheduled.factors, self._pairings, ids, self.seed, replicate)
        for item, time in scheduled.recalled:
            # Index -1, for no answer, lands on the last.
            options = pl.Series(answer_column(item, time), self.spoken(item, arm), pl.Categorical)
            columns.append(options.gather(drawn_answers[arm, item.measure, time][replicate]))
        for name, sentences in scheduled.world_states.items():
            columns.append(
                pl.Series(name, sentences, pl.Categorical).gather(drawn_answers[arm, name, scheduled.time][replicate])
            )
        for name, values in scheduled.edits.items():
            people = with_edits(people, name, values, drawn_answers[arm, edit_column(name), scheduled.time][replicate])
        return people.with_columns(columns)

    def _is_message(self, number: int, step: Step) -> bool:
        """Whether a step changes the prompts of those whom it reaches."""
        return bool(step.tell)

    def _completed(self, scheduled: ScheduledQuestion) -> ScheduledQuestion:
        """A hook by which a subclass amends a scheduled question."""
        return scheduled

    def _as_told(self, text: str) -> str:
        """A hook by which a subclass rewords a message before people hear it."""
        return text

    def _as_recalled(self, item: Item) -> Item:
        """An item with the options in which a later prompt recalls its answer."""
        return item
