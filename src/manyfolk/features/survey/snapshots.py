"""How people were when they were asked, and the same again for the survey that follows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Ints
from manyfolk.engine.simulation.life import Life
from manyfolk.engine.simulation.step_handler import StepHandler
from manyfolk.features.survey.lived import MOOD, memory_column, state_column
from manyfolk.features.survey.script import DrawnAnswers, ScheduledQuestion, Script
from manyfolk.features.survey.study import SurveyStudy
from manyfolk.minds import emotions
from manyfolk.minds.needs import NEEDS


class SnapshotHandler(StepHandler):
    """At each `ask` in a replicate, records how people then are, so that they can be asked after the simulation."""

    def __init__(self, study: SurveyStudy) -> None:
        self._script = study.script()
        asking = [number for number, step in enumerate(study.survey_steps) if step.ask]
        self._times = {number: time for time, number in enumerate(asking)}
        self._described = [name for world in study.all_worlds.blocks.values() for name in world.described_states]

    def carry_out(self, life: Life, number: int, chosen: Flags) -> None:
        if number in self._times:
            for states in _snapshot(life, self._script, self._times[number], self._described):
                life.record("states", states)


def _snapshot(life: Life, script: Script, time: int, described: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Rows of `states`. `described` are the worlds' own states that prompts mention."""
    schedule = [scheduled for scheduled in script.schedule if scheduled.time == time]
    codes = life.columns | {MOOD: _moods(life)} | {state_column(name): life.columns[name] for name in described}
    codes |= {memory_column(a.name): _memories(life, script.memories, a) for a in schedule if a.lived}
    for name, levels in {name: levels for scheduled in schedule for name, levels in scheduled.states.items()}.items():
        if (own := codes.get(name)) is not None:
            values = pl.Series([*levels, None]).gather(own)
            yield pl.DataFrame({"person": life.ids, "time": time, "state": name, "value": values})


def state_codes(
    states: pl.DataFrame, schedule: Sequence[ScheduledQuestion], size: int
) -> Iterator[tuple[str, int, Ints]]:
    """From one history's rows of `states`: each state's name, time and codes."""
    for (name, time), levels in {
        (n, scheduled.time): levels for scheduled in schedule for n, levels in scheduled.states.items()
    }.items():
        values = states.filter(state=name, time=time)["value"].cast(pl.Enum(levels))
        yield (
            name,
            time,
            values.to_physical().cast(pl.Int16).fill_null(-1).to_numpy() if len(values) else np.full(size, -1),
        )


def add_states(
    drawn_answers: DrawnAnswers,
    arm: str,
    replicates: Iterable[pl.DataFrame],
    schedule: Sequence[ScheduledQuestion],
    size: int,
) -> None:
    for found in zip(*(list(state_codes(states, schedule, size)) for states in replicates), strict=True):
        drawn_answers[arm, found[0][0], found[0][1]] = np.array([codes for _, _, codes in found])


def _moods(life: Life) -> Ints:
    """An emotion, or else the first need that they feel, or else neither."""
    parameters = life.minds.parameters
    felt = np.select([life.columns[name] > parameters.need_felt for name in NEEDS], range(len(NEEDS)), len(NEEDS))
    strongest = emotions.strongest(life.columns, parameters.emotion_noticed)
    return np.where(strongest < len(emotions.EMOTIONS), strongest, strongest + felt)


def _memories(life: Life, memorable: Sequence[str], scheduled: ScheduledQuestion) -> Ints:
    """The last of `memorable` is for those who remember none of the others."""
    minds, known = life.minds, life.shared["sentences"].tolist()
    codes = np.array(
        [*(memorable.index(sentence) if sentence in memorable else -1 for sentence in known), len(memorable) - 1]
    )
    similarity = (
        minds.services.similarity(scheduled.question.text, memorable) if minds.services else np.zeros(len(memorable))
    )
    return codes[minds.memory.retrieve(np.append(similarity, np.nan)[codes[:-1]], life.second)]
