"""How people were when they were asked, and the same again for the survey that follows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from manyfolk.core.arrays import Ints
from manyfolk.methods.lived import MOOD, STANDING, memory_column
from manyfolk.methods.script import Asking, History, Script
from manyfolk.minds import emotions
from manyfolk.minds.needs import NEEDS
from manyfolk.worlds.life import Life


def snapshot(life: Life, script: Script, time: int) -> Iterator[pl.DataFrame]:
    """Rows of `states`."""
    askings = [asking for asking in script.askings if asking.time == time]
    codes = life.columns | {MOOD: _moods(life), STANDING: life.columns.get("standing")}
    codes |= {memory_column(a.name): _memories(life, script.memories, a) for a in askings if a.lived}
    for name, levels in {name: levels for asking in askings for name, levels in asking.states.items()}.items():
        if (own := codes.get(name)) is not None:
            values = pl.Series([*levels, None]).gather(own)
            yield pl.DataFrame({"person": life.ids, "time": time, "state": name, "value": values})


def state_codes(states: pl.DataFrame, askings: Sequence[Asking], size: int) -> Iterator[tuple[str, int, Ints]]:
    """From one history's rows of `states`: each state's name, time and codes."""
    for (name, time), levels in {
        (n, asking.time): levels for asking in askings for n, levels in asking.states.items()
    }.items():
        values = states.filter(state=name, time=time)["value"].cast(pl.Enum(levels))
        yield (
            name,
            time,
            values.to_physical().cast(pl.Int16).fill_null(-1).to_numpy() if len(values) else np.full(size, -1),
        )


def add_states(
    history: History, arm: str, replicates: Iterable[pl.DataFrame], askings: Sequence[Asking], size: int
) -> None:
    for found in zip(*(list(state_codes(states, askings, size)) for states in replicates), strict=True):
        history[arm, found[0][0], found[0][1]] = np.array([codes for _, _, codes in found])


def _moods(life: Life) -> Ints:
    """An emotion, or else the first need that they feel, or else neither."""
    parameters = life.minds.parameters
    felt = np.select([life.columns[name] > parameters.need_felt for name in NEEDS], range(len(NEEDS)), len(NEEDS))
    strongest = emotions.strongest(life.columns, parameters.emotion_noticed)
    return np.where(strongest < len(emotions.EMOTIONS), strongest, strongest + felt)


def _memories(life: Life, memorable: Sequence[str], asking: Asking) -> Ints:
    """The last of `memorable` is for those who remember none of the others."""
    minds, known = life.minds, life.shared["sentences"].tolist()
    codes = np.array(
        [*(memorable.index(sentence) if sentence in memorable else -1 for sentence in known), len(memorable) - 1]
    )
    similarity = (
        minds.thinking.similarity(asking.question.text, memorable) if minds.thinking else np.zeros(len(memorable))
    )
    return codes[minds.memory.retrieve(np.append(similarity, np.nan)[codes[:-1]], life.second)]
