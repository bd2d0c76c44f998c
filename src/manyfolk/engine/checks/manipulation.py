"""Manipulation checks: whether the model tells a treatment from a bland cue, and from its opposite."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from manyfolk.engine.checks.results import Check
from manyfolk.engine.settings.steps import Step
from manyfolk.engine.simulation.feature_world import FeatureWorld, Probe
from manyfolk.engine.simulation.life import Life
from manyfolk.minds.minds import Minds
from manyfolk.minds.persuasion import on_intentions, on_topic
from manyfolk.minds.words import WORDS

LEAST_EFFECT = 0.01


def manipulation_checks(life: Life, worlds: Sequence[FeatureWorld], steps: Sequence[Step]) -> Iterator[Check]:
    """Checks that the model tells an arm's own `steps` from a placebo. Texts that have an opposite come first."""
    texts = [step for step in steps if step.text]
    probes = [
        max(_of_text(life, step), key=lambda probe: abs(probe.cued))
        for step in [step for step in texts if step.opposite] or texts
    ]
    for world in worlds:
        changed = [
            key for step in steps for key in (step.policy_changes.get(world.name, ()) if step.policy else step.set)
        ]
        probes += world.probes(life, changed) if changed else []
    for probe in probes:
        shift, said = probe.cued - probe.placebo, f"{probe.response}: {probe.cued:.2f}"
        detail = f"{said}, against {probe.placebo:.2f} after a bland cue."
        yield Check("placebo", probe.cue, probe.cued, probe.placebo, bool(abs(shift) >= probe.least), detail)
        if probe.opposite is None:
            yield Check("opposite", probe.cue, probe.cued, None, None, "Give the step an `opposite`.")
        else:
            passed = bool((probe.cued - probe.opposite) * np.sign(shift) >= probe.least)
            detail = f"{said}, against {probe.opposite:.2f} after its opposite."
            yield Check("opposite", probe.cue, probe.cued, probe.opposite, passed, detail)


def _of_text(life: Life, step: Step) -> Iterator[Probe]:
    """Probes all that a text bears on or, if that is nothing, the emotions. Each is a change from a bland text."""
    minds, text = life.minds, str(step.text)
    if found := _readings(minds, text, text, bool(step.weather)):
        reverse = _readings(minds, step.opposite, text, bool(step.weather)) if step.opposite else {}
    else:
        found, reverse = (_feelings(minds, own) if own else {} for own in (text, step.opposite))
    for response, change in found.items():
        yield Probe(text, response, change, 0.0, reverse.get(response), LEAST_EFFECT)


def _readings(minds: Minds, read: str, text: str, weather: bool) -> dict[str, float]:
    """The sized effects of one text, on whatever another, `text`, bears on."""
    stimuli = [on_topic(read, topic) for topic in minds.topics.values() if not weather and minds.concerns(text, topic)]
    for decision in minds.decisions:
        stimuli += on_intentions(read, decision.intentions) if not weather and minds.relevance(text, decision) else []
    found = {own.question: effect.size for own, effect in zip(stimuli, minds.effects(stimuli), strict=True)}
    return found | ({"Staying at home": -math.expm1(-minds.caution(read))} if minds.caution(text) else {})


def _feelings(minds: Minds, text: str) -> dict[str, float]:
    return {f"Feeling {WORDS['felt'][name]}": felt for name, felt in minds.appraise(text).emotions.items()}
