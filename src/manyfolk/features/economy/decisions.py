"""How far the model moves people from their usual hours and spending, by how things stand and what they read."""

from collections.abc import Collection, Iterator

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.engine.simulation.feature_world import Probe
from manyfolk.engine.simulation.life import Life
from manyfolk.features.economy import bank, government
from manyfolk.features.economy.labour import USUAL_UNEMPLOYMENT
from manyfolk.features.economy.state import State
from manyfolk.features.economy.words import WORDS
from manyfolk.minds.responses import Decision, Responses, stages_of
from manyfolk.predictors.question import Question
from manyfolk.stats.logits import from_logits

DECISIONS = tuple(
    Decision(
        name,
        asked["text"],
        tuple(asked["options"]),
        subjects=("money",),
        intentions=("", "", asked["do"]),
        paraphrase=asked["paraphrase"],
    )
    for name, asked in WORDS["decisions"].items()
)
_ORDINARY_INFLATION = 0.02
_CARRIED_BY = {
    **dict.fromkeys(("funding", "brackets"), ("reward",)),
    **dict.fromkeys(("inflation_target", "inflation_weight"), ("prices", "interest")),
    "unemployment_weight": ("jobs", "interest"),
}
"""The cues through which each policy reaches the model."""


def decide(state: State) -> tuple[Floats, Floats]:
    """Everyone's chosen hours and spending, as multiples of what the rules give."""
    life, responses = state.life, state.life.minds.responses
    if responses is None:
        return np.ones(life.size), np.ones(life.size)
    strengths = _strengths(state)
    work, spend = (_response(state, responses, decision, strengths) for decision in DECISIONS)
    return work, spend


def stage_questions() -> Iterator[tuple[Question, bool]]:
    """The questions that the economy may ask about each stage of life, for an estimate of the cost."""
    for decision in DECISIONS:
        yield decision.question(WORDS["usual"]), False
        yield from ((decision.question(cue), True) for pair in _cues(decision).values() for cue in pair)


def probes(life: Life, changed: Collection[str]) -> list[Probe]:
    """Checks whether the model responds to the cues through which the changed policies act."""
    if (responses := life.minds.responses) is None:
        return []
    if "basic_income" in changed and State(life).policy.funding == "tax":
        changed = [*changed, "funding"]
    carrying = {cue for key in changed for cue in _CARRIED_BY.get(key, ())}
    stages = stages_of(life.people)

    def probe(decision: Decision, name: str) -> Probe:
        cue, opposite = WORDS["cues"][name]["pair"]
        watched = WORDS["cues"][name]["bears_on"][decision.name]
        asked = (responses.of_stages(decision.question(x), decision.name) for x in (cue, WORDS["usual"], opposite))
        return Probe(cue, watched, *(float(each[stages, decision.options.index(watched)].mean()) for each in asked))

    return [probe(decision, name) for decision in DECISIONS for name in _cues(decision) if name in carrying]


def _cues(decision: Decision) -> dict[str, list[str]]:
    return {name: cue["pair"] for name, cue in WORDS["cues"].items() if decision.name in cue["bears_on"]}


def _strengths(state: State) -> dict[str, Floats]:
    """How far each cue holds: 1 in full, -1 where its opposite does, and 0 in ordinary times."""
    gaps: dict[str, Floats | float] = {
        "reward": government.kept_share(state) - state.first_kept_share,
        "jobs": state.unemployment - USUAL_UNEMPLOYMENT,
        "prices": state.inflation - _ORDINARY_INFLATION,
        "interest": bank.tightness(state),
    }
    in_full = {name: getattr(state.parameters, f"{name}_cue") for name in gaps}
    return {name: np.reshape(gap / in_full[name], (-1, 1)).clip(-1, 1) for name, gap in gaps.items()}


def _response(state: State, responses: Responses, decision: Decision, strengths: dict[str, Floats]) -> Floats:
    """Each person's multiple of the rule's amount for one decision, from the cues and the news."""
    everyone = np.arange(state.life.size)
    parameters = state.parameters
    change = parameters.usual_change
    logits = np.tile(np.log([change, 1 - 2 * change, change]), (len(everyone), 1))
    # The gap to the opposite, so that the pull of naming a subject cancels.
    for name, pair in _cues(decision).items():
        logits += parameters.cue_weight * strengths[name] * responses.state_shift(decision, everyone, *pair)
    less, _, more = from_logits(logits).T
    # A scale from less to more spans two steps.
    return 1 + parameters.step * (
        more - less + 2 * state.life.minds.intentions(decision, everyone, state.life.second)[:, 2]
    )
