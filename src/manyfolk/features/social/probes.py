"""Checks whether the model responds to the texts that a change of the feed or the supervisor acts on."""

from collections.abc import Iterator

import numpy as np

from manyfolk.engine.simulation.feature_world import Probe
from manyfolk.features.social import readings
from manyfolk.features.social.catalogue import Catalogue
from manyfolk.features.social.writing import VOICES
from manyfolk.minds.minds import ModelServices
from manyfolk.predictors.question import PLACEBO


def of_remarks(services: ModelServices, catalogue: Catalogue, topics: list[str]) -> Iterator[Probe]:
    """Probes whether each side agrees more with its own remarks than the other's, which a ranking needs to matter."""
    for number, topic in enumerate(topics):
        remarks = catalogue["agreement"][len(catalogue.stories) + VOICES * (1 + 2 * number) :][: 2 * VOICES]
        agreement = remarks.reshape(2, VOICES, 2).mean(axis=1)
        bland = readings.read(services, [PLACEBO], readings.question("agreement"), topic)[0]
        for side, reader in enumerate(("An opponent", "A supporter")):
            cue = f"Remarks {('against', 'for')[side]} {topic}"
            yield Probe(cue, f"{reader} agrees", agreement[side, side], bland[side], agreement[1 - side, side])


def of_flags(services: ModelServices, catalogue: Catalogue, own_question: str | None) -> Iterator[Probe]:
    """Compares the supervisor's highest probability of flagging any text with its probability for a bland one."""
    asked, texts = readings.flag_question(own_question), catalogue["text"].tolist()
    text = texts[int(np.argmax(readings.read(services, texts, asked)))]
    others = [PLACEBO, *filter(None, [services.wording.opposites.get(text)])]
    cued, placebo, *opposite = readings.read(services, [text, *others], asked)[:, 0]
    yield Probe(text, "The supervisor flags it", cued, placebo, opposite[0] if opposite else None)
