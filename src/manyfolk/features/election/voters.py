"""Each person's chance of voting, and of each choice if they do, by every method and in every arm."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.election.decisions import BallotDecision, Leanings
from manyfolk.features.election.errors import toward_democrats
from manyfolk.features.election.plan import ElectionPlan
from manyfolk.features.election.settings import TURNOUT, VOTE
from manyfolk.features.election.swing import Swing
from manyfolk.stats.logits import from_logits
from manyfolk.stats.offsets import offsets


@dataclass(frozen=True)
class VoterProbabilities:
    """Every person's chances of voting and of each choice, by one method."""

    probabilities: dict[str, dict[str, Floats]]
    """The probabilities [person, option] of turnout and of the vote, in each arm."""
    leanings: dict[str, Leanings]
    pinned: dict[str, int]
    """For each measure, the number of places whose level was set: none, one for everyone, or each."""


def unaided_voters(plan: ElectionPlan, turnout: dict[str, Floats], vote: dict[str, Floats]) -> VoterProbabilities:
    """A model's probabilities by arm, which no poll or past result informs, after any turnout steps."""
    voting = {arm: shifted(plan, arm, own) for arm, own in turnout.items()}
    return VoterProbabilities({TURNOUT: voting, VOTE: vote}, {}, {})


def calibrated_voters(
    plan: ElectionPlan, turnout: BallotDecision, vote: BallotDecision, model: bool, swing: Swing | None
) -> VoterProbabilities:
    """Probabilities calibrated to polls and past results.

    The level is set once, on the electorate in the neutral situation, so that whatever a study changes moves it.
    """
    inputs, people = plan.inputs, plan.population.table
    usual = inputs.electorate
    found = {TURNOUT: turnout.leanings(model), VOTE: vote.leanings(model)}

    def places(table: pl.DataFrame, targets: Floats) -> Ints:
        attribute = inputs.attribute
        return attribute.codes(table) if attribute and len(targets) > 1 else np.zeros(table.height, int)

    def calibrated(own: Leanings, weights: Floats, targets: Floats | None) -> tuple[Floats, dict[str, Floats]]:
        if targets is None:
            return from_logits(own.usual), {arm: from_logits(logits) for arm, logits in own.arms.items()}
        shifts = offsets(own.usual, weights, places(usual, targets), targets).astype(np.float32)
        each = shifts[places(people, targets)]
        arms = {arm: from_logits(logits + each) for arm, logits in own.arms.items()}
        return from_logits(own.usual + shifts[places(usual, targets)]), arms

    weights = usual["weight"].to_numpy()
    rates = inputs.turnout_targets(weights)
    usually_voting, voting = calibrated(found[TURNOUT], weights, rates)
    weights = weights * np.nan_to_num(usually_voting[:, 0])
    otherwise = weights @ np.nan_to_num(from_logits(found[VOTE].usual))
    moved = swing.weight * swing.states[:, None] * toward_democrats(inputs.options) if swing else None
    shares = inputs.vote_targets(otherwise / otherwise.sum(), weights, moved)
    _, choosing = calibrated(found[VOTE], weights, shares)
    voting = {arm: shifted(plan, arm, probabilities) for arm, probabilities in voting.items()}
    pinned = {
        measure: 0 if targets is None else len(targets) for measure, targets in ((TURNOUT, rates), (VOTE, shares))
    }
    return VoterProbabilities({TURNOUT: voting, VOTE: choosing}, found, pinned)


def shifted(plan: ElectionPlan, arm: str, turnout: Floats) -> Floats:
    """Turnout after the arm's turnout steps.

    Each shifts its people's log odds alike, until their mean moves as asked.
    """
    for step, chosen in plan.turnout_steps:
        if step.turnout and step.happens_in(arm):
            weights = plan.people["weight"].to_numpy()[chosen]
            logits = np.log(turnout[chosen].clip(1e-9))
            before = weights @ np.nan_to_num(turnout[chosen])
            target = before / before.sum() + np.array([1, -1]) * step.turnout / 100
            turnout = turnout.copy()
            turnout[chosen] = from_logits(logits + offsets(logits, weights, np.zeros(len(logits), int), target[None]))
    return turnout
