"""Whether the model registers what a social policy puts before it."""

from collections.abc import Iterator

import numpy as np

from manyfolk.gateway.question import PLACEBO
from manyfolk.minds.minds import Thinking
from manyfolk.worlds.built_in import Probe
from manyfolk.worlds.social import readings
from manyfolk.worlds.social.catalogue import Catalogue
from manyfolk.worlds.social.writing import VOICES


def of_remarks(thinking: Thinking, catalogue: Catalogue, topics: list[str]) -> Iterator[Probe]:
    """A ranking changes whose remarks people see, so each side must tell its own from the other's."""
    for number, topic in enumerate(topics):
        remarks = catalogue["agreement"][len(catalogue.stories) + VOICES * (1 + 2 * number) :][: 2 * VOICES]
        agreement = remarks.reshape(2, VOICES, 2).mean(axis=1)
        bland = readings.read(thinking, [PLACEBO], readings.question("agreement"), topic)[0]
        for side, reader in enumerate(("An opponent", "A supporter")):
            cue = f"Remarks {('against', 'for')[side]} {topic}"
            yield Probe(cue, f"{reader} agrees", agreement[side, side], bland[side], agreement[1 - side, side])


def of_flags(thinking: Thinking, catalogue: Catalogue, own_question: str | None) -> Iterator[Probe]:
    """On the text that the supervisor is surest of."""
    asked, texts = readings.flag_question(own_question), catalogue["text"].tolist()
    text = texts[int(np.argmax(readings.read(thinking, texts, asked)))]
    others = [PLACEBO, *filter(None, [thinking.wording.opposites.get(text)])]
    cued, placebo, *opposite = readings.read(thinking, [text, *others], asked)[:, 0]
    yield Probe(text, "The supervisor flags it", cued, placebo, opposite[0] if opposite else None)
