"""How far the model moves people from their usual hours and spending, by how things stand and what they read."""

from collections.abc import Collection, Iterator

import numpy as np

from manyfolk.core.arrays import Floats, Ints
from manyfolk.engine.simulation.feature_world import Probe
from manyfolk.engine.simulation.life import Life
from manyfolk.features.economy import bank, government
from manyfolk.features.economy.labour import USUAL_UNEMPLOYMENT
from manyfolk.features.economy.standing import bills
from manyfolk.features.economy.state import State
from manyfolk.features.economy.words import WORDS
from manyfolk.minds.responses import Decision, Responses, stages_of
from manyfolk.predictors.question import Question
from manyfolk.stats.logits import from_logits

DECISIONS = tuple(
    Decision(name, asked["text"], tuple(asked["options"]), paraphrase=asked["paraphrase"])
    for name, asked in WORDS["decisions"].items()
)
_ORDINARY_INFLATION = 0.02
_FAINT = 0.02
"""The weight below which a text is forgotten, once it is that low for everyone."""
_CARRIED_BY = {
    **dict.fromkeys(("basic_income", "unemployment_benefit"), ("income", "savings")),
    **dict.fromkeys(("funding", "brackets"), ("income", "reward")),
    **dict.fromkeys(("inflation_target", "inflation_weight"), ("prices", "interest")),
    "unemployment_weight": ("jobs", "interest"),
}
"""The cues through which each policy reaches the model."""


def decide(state: State, time: float) -> tuple[Floats, Floats]:
    """Everyone's chosen hours and spending, as multiples of what the rules give. It also lets the news fade."""
    life, responses = state.life, state.life.minds.responses
    if responses is None:
        return np.ones(life.size), np.ones(life.size)
    strengths = _strengths(state)
    work, spend = (_response(state, responses, decision, strengths) for decision in DECISIONS)
    heeded = state.heeded * np.float32(0.5 ** (time / state.parameters.news_half_life))
    fresh = heeded.max(axis=0) > _FAINT
    state.news, state.heeded = state.news[fresh], heeded[:, fresh]
    return work, spend


def relevance(life: Life, text: str) -> float:
    """How sure the model is that a text concerns money or work. With no model, it is 0."""
    appraiser = life.minds.appraiser
    return appraiser.concerns(text, WORDS["subject"]) if appraiser else 0.0


def hear(state: State, rows: Ints, text: str) -> None:
    """Gives a text its weight in these people's decisions. Hearing it again renews that weight, and does not add."""
    if sure := relevance(state.life, text):
        if text not in state.news:
            state.news, state.heeded = np.append(state.news, text), np.pad(state.heeded, [(0, 0), (0, 1)])
        state.heeded[rows, state.news.tolist().index(text)] = sure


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
    due = bills(state.accustomed, state.parameters)
    gaps: dict[str, Floats | float] = {
        "income": (state.income - state.accustomed) / due,
        "reward": government.kept_share(state) - state.first_kept_share,
        "savings": (100 * state.savings - state.buffer_months * state.accustomed) / due,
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
    # Half the gap to the opposite, so that the pull of naming a subject cancels.
    for name, pair in _cues(decision).items():
        logits += parameters.cue_weight * strengths[name] / 2 * responses.state_shift(decision, everyone, *pair)
    for text, weight in zip(state.news.tolist(), state.heeded.T, strict=True):
        logits += parameters.news_weight * weight[:, None] * responses.to_text(decision, everyone, text)
    less, _, more = from_logits(logits).T
    return 1 + parameters.step * (more - less)
