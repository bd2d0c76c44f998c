"""Times a round of talk in eight groups against one, and counts the tokens read against reading each prompt whole.

Usage: python benchmarks/discussion.py [MODEL]
"""

import sys
import time
from types import SimpleNamespace

from comparison import report

from manyfolk.features.discussion.meeting import Meeting, hold
from manyfolk.features.discussion.speakers import NAMES, Speaker
from manyfolk.people.build import build_population
from manyfolk.people.persona import Persona
from manyfolk.people.settings import PeopleSettings
from manyfolk.predictors.backends.local.backend import LocalModel
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL, Message, Prompt

QUESTION, SIZE = "Do you support or oppose a charge to drive downtown?", 4


def meetings(count):
    population = build_population(PeopleSettings(size=100), seed=count)
    persona = Persona.of(population.table, population.describe)
    speakers = [
        Speaker(row, NAMES[row % SIZE], persona.text(person), [(QUESTION, ("Support", "Oppose")[row % 2])])
        for row, person in enumerate(population.table.head(count * SIZE).to_dicts())
    ]
    return [Meeting(speakers[n * SIZE :][:SIZE], [(QUESTION, QUESTION)], 1, (count, n)) for n in range(count)]


def timed(model, count):
    """The processor's seconds, which other work on the machine disturbs least, and the tokens used and asked for."""
    meter, asked = Meter(), []

    def write(prompts, label):
        asked.extend(prompts)
        replies = {place: text for batch in model.write(prompts, meter) for place, text in batch.items()}
        return [replies[place] for place in range(len(prompts))]

    groups, started = meetings(count), time.process_time()
    hold(groups, SimpleNamespace(write=write))
    seconds = time.process_time() - started
    return seconds, meter.spent.tokens, model.quote([], asked, []).most.tokens


def main(name=DEFAULT_MODEL):
    model = LocalModel(name)
    list(model.write([Prompt((Message("user", "Hello."),), max_tokens=2)], Meter()))
    (one, _, _), (eight, used, whole) = timed(model, 1), timed(model, 8)
    note = f"{eight:.0f} s against {one:.0f} s; {used:,} tokens, where whole prompts could take {whole:,}"
    report("a round of talk in eight groups", "one group", eight / one, 3, at_most=True, note=note)


if __name__ == "__main__":
    main(*sys.argv[1:])
