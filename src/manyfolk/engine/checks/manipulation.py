"""Manipulation checks: whether the model tells a treatment from a bland cue, and from its opposite."""

from collections.abc import Iterator, Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.engine.checks.results import Check
from manyfolk.engine.settings.steps import Step
from manyfolk.engine.simulation.feature_world import FeatureWorld, Probe
from manyfolk.engine.simulation.life import Life
from manyfolk.minds.minds import stance
from manyfolk.minds.responses import Decision
from manyfolk.minds.words import WORDS
from manyfolk.predictors.question import PLACEBO

_LEAST_SHIFT = 0.05


def manipulation_checks(life: Life, worlds: Sequence[FeatureWorld], steps: Sequence[Step]) -> Iterator[Check]:
    """Checks that the model tells an arm's own `steps` from a placebo. Texts that have an opposite come first."""
    texts = [step for step in steps if step.text]
    probes = [
        max(_of_text(life, worlds, step), key=lambda probe: probe.cued - probe.placebo)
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
        yield Check("placebo", probe.cue, probe.cued, probe.placebo, bool(abs(shift) >= _LEAST_SHIFT), detail)
        if probe.opposite is None:
            yield Check("opposite", probe.cue, probe.cued, None, None, "Give the step an `opposite`.")
        else:
            passed = bool((probe.cued - probe.opposite) * np.sign(shift) >= _LEAST_SHIFT)
            detail = f"{said}, against {probe.opposite:.2f} after its opposite."
            yield Check("opposite", probe.cue, probe.cued, probe.opposite, passed, detail)


def _of_text(life: Life, worlds: Sequence[FeatureWorld], step: Step) -> Iterator[Probe]:
    """Probes the choice that the step's text most surely bears on or, if it bears on none, the emotions."""
    minds, text, weights = life.minds, str(step.text), life.people["weight"].to_numpy()
    relevances = _relevances(life, worlds, text, bool(step.weather))
    if not any(relevances.values()):
        for name, felt in minds.appraise(text).emotions.items():
            reverse = minds.appraise(step.opposite).emotions[name] if step.opposite else None
            yield Probe(text, f"Feeling {WORDS['felt'][name]}", felt, 0.0, reverse)
        return
    decision = max(relevances, key=relevances.__getitem__)

    def after(read: str, relevance: float) -> Floats:
        assert minds.responses
        with_it, bland = (np.average(minds.responses.after(decision, own), 0, weights) for own in (read, PLACEBO))
        return bland + relevance * (with_it - bland)

    cued, placebo, opposite = after(text, relevances[decision]), after(PLACEBO, 0), None
    if step.opposite:
        # Each is weighed as the run would weigh it.
        opposite = after(
            step.opposite, minds.weather_relevance(step.opposite, decision) if step.weather else relevances[decision]
        )
    for place, option in enumerate(decision.options):
        reverse = None if opposite is None else opposite[place]
        yield Probe(text, f"{decision.text} {option}", cued[place], placebo[place], reverse)


def _relevances(life: Life, worlds: Sequence[FeatureWorld], text: str, weather: bool) -> dict[Decision, float]:
    minds, choices = life.minds, [(world, decision) for world in worlds for decision in world.decisions()]
    if weather:
        return {decision: minds.weather_relevance(text, decision) for _, decision in choices}
    assert minds.appraiser
    topics = {stance(name, topic): minds.appraiser.concerns(text, topic) for name, topic in minds.topics.items()}
    return {decision: world.relevance(life, text, decision) for world, decision in choices} | topics
