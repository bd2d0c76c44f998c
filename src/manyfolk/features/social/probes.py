"""Checks whether the model responds to the texts that a change of the feed or the supervisor acts on."""

from collections.abc import Iterator

import numpy as np

from manyfolk.engine.checks.manipulation import LEAST_EFFECT
from manyfolk.engine.simulation.feature_world import Probe
from manyfolk.features.social import readings
from manyfolk.features.social.catalogue import Catalogue
from manyfolk.minds.minds import Minds, ModelServices
from manyfolk.minds.persuasion import on_topic
from manyfolk.predictors.question import PLACEBO


def of_remarks(minds: Minds, catalogue: Catalogue) -> Iterator[Probe]:
    """Probes whether the two sides' remarks move people apart, which a ranking needs to matter."""
    for number, topic in enumerate(minds.topics.values()):
        stimuli = [on_topic(text, topic) for text in catalogue.stock_remarks(number)]
        against, towards = np.reshape([own.size for own in minds.effects(stimuli)], (2, -1)).mean(axis=1)
        yield Probe(f"Remarks for {topic}", stimuli[0].question, towards, 0.0, against, LEAST_EFFECT)


def of_flags(services: ModelServices, catalogue: Catalogue, own_question: str | None) -> Iterator[Probe]:
    """Compares the supervisor's highest probability of flagging any text with its probability for a bland one."""
    asked, texts = readings.flag_question(own_question), catalogue["text"].tolist()
    text = texts[int(np.argmax(readings.read(services, texts, asked)))]
    others = [PLACEBO, *filter(None, [services.wording.opposites.get(text)])]
    cued, placebo, *opposite = readings.read(services, [text, *others], asked)
    yield Probe(text, "The supervisor flags it", cued, placebo, opposite[0] if opposite else None)
