"""Each person's chance of voting, and of each choice if they do, by every method and in every arm."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats, Ints
from manyfolk.engine.election.swing import Swing
from manyfolk.engine.plan import Plan
from manyfolk.engine.surveys.measurement import Measurement
from manyfolk.engine.surveys.polling import poll
from manyfolk.gateway.gateway import Gateway
from manyfolk.gateway.logits import centred_logits, from_logits
from manyfolk.gateway.offsets import offsets
from manyfolk.methods.election.errors import toward_democrats
from manyfolk.methods.election.presidential import leanings
from manyfolk.methods.election.settings import TURNOUT, VOTE
from manyfolk.methods.script import Asking
from manyfolk.validity.uncertain import Uncertain


@dataclass(frozen=True)
class Leanings:
    """Logits [person, option], before polls and past results set their level."""

    arms: dict[str, Floats]
    usual: Floats
    """Of the people without the study's what-if changes, in the neutral situation."""
    humans: dict[str, Uncertain] = field(default_factory=dict)
    """For each arm, if the study's own humans set them: the estimate from those, with its errors."""


class Decision:
    """Whether to vote, or for whom."""

    def __init__(self, plan: Plan, gateway: Gateway | None, asking: Asking) -> None:
        assert plan.election
        self._plan, self._gateway, self._groundwork = plan, gateway, plan.election
        self.asking, (self.item,) = asking, asking.items
        rows = dict.fromkeys(plan.study.arms, plan.people)
        self.polled = poll(plan, gateway, asking, self.item, rows) if gateway else None
        self.anchoring = 0
        """How many of the study's humans were fitted."""

    def leanings(self, model: bool) -> Leanings:
        if self.item.measure in self._groundwork.surveyed:
            return self._from_humans(model)
        arms, people, usual = self._plan.study.arms, self._plan.population.table, self._groundwork.usual
        if not (model and self.polled and self.polled.neutral and self._gateway):
            return Leanings(dict.fromkeys(arms, self._surveyed[0]), self._surveyed[1])
        neutral = self.polled.neutral
        own = centred_logits(neutral.probabilities)
        if self._groundwork.settings.college:
            logits, of_usual = self._surveyed
        elif usual is None:
            logits = of_usual = own
        else:
            nothing = np.zeros(len(self._plan.script.tells), dtype=bool)
            question = self._plan.script.question(self.asking, self.item, nothing)
            chosen = self._gateway.choose(usual.select(people.columns), question, self.item.measure)
            logits, of_usual = own, centred_logits(chosen.by_variant.mean(axis=1))
        in_arms = {
            arm: logits if raw is neutral else logits + centred_logits(raw.probabilities) - own
            for arm, raw in self.polled.arms.items()
        }
        return Leanings(in_arms, of_usual)

    @cached_property
    def _surveyed(self) -> tuple[Floats, Floats]:
        """Of the people and the usual ones: from the surveys that come with manyfolk, or else all alike."""

        def of(people: pl.DataFrame) -> Floats:
            if not settings.college:
                return np.zeros((people.height, len(self.item.options)), np.float32)
            return leanings(people, settings.year or 0, self.item.measure, self.item.options)

        settings, usual = self._groundwork.settings, self._groundwork.usual
        own = of(self._plan.population.table)
        return own, own if usual is None else of(usual)

    @cached_property
    def _measurement(self) -> Measurement:
        return Measurement(self._plan, self.asking, self.item, self._plan.people, self.polled)

    def _from_humans(self, model: bool) -> Leanings:
        study, measurement = self._plan.study, self._measurement
        fitting, _ = measurement.humans.split(study.humans.anchor if study.humans else None, study.seed)
        anchor, self.anchoring = measurement.fit(fitting, model), len(fitting)
        fit = measurement.shares_by(anchor)
        fitted = {arm: measurement.fitted(fit, fitting, arm) for arm in study.arms}
        neutral = np.log(anchor.probabilities(measurement.evidence.neutral))
        arms = {arm: np.log(found.probabilities) for arm, found in fitted.items() if found.probabilities is not None}
        return Leanings(arms, neutral, {arm: found.shares for arm, found in fitted.items()})


@dataclass(frozen=True)
class Voters:
    """By one method."""

    probabilities: dict[str, dict[str, Floats]]
    """For turnout and for the vote, in each arm: [person, option]."""
    leanings: dict[str, Leanings]
    pinned: dict[str, int]
    """For how many places the level was set: none, one for everyone, or each."""


def raw_voters(plan: Plan, turnout: Decision, vote: Decision) -> Voters:
    assert turnout.polled and vote.polled
    voting = {arm: shifted(plan, arm, raw.probabilities) for arm, raw in turnout.polled.arms.items()}
    return Voters({TURNOUT: voting, VOTE: {arm: raw.probabilities for arm, raw in vote.polled.arms.items()}}, {}, {})


def calibrated_voters(plan: Plan, turnout: Decision, vote: Decision, model: bool, swing: Swing | None) -> Voters:
    """The level is set once, on the usual people in the neutral situation. What a study changes then moves it."""
    assert plan.election
    groundwork, people = plan.election, plan.population.table
    usual = groundwork.electorate
    found = {TURNOUT: turnout.leanings(model), VOTE: vote.leanings(model)}

    def places(table: pl.DataFrame, targets: Floats) -> Ints:
        attribute = groundwork.attribute
        return attribute.codes(table) if attribute and len(targets) > 1 else np.zeros(table.height, int)

    def calibrated(own: Leanings, weights: Floats, targets: Floats | None) -> tuple[Floats, dict[str, Floats]]:
        if targets is None:
            return from_logits(own.usual), {arm: from_logits(logits) for arm, logits in own.arms.items()}
        shifts = offsets(own.usual, weights, places(usual, targets), targets).astype(np.float32)
        each = shifts[places(people, targets)]
        arms = {arm: from_logits(logits + each) for arm, logits in own.arms.items()}
        return from_logits(own.usual + shifts[places(usual, targets)]), arms

    weights = usual["weight"].to_numpy()
    rates = groundwork.turnout_targets(weights)
    usually_voting, voting = calibrated(found[TURNOUT], weights, rates)
    weights = weights * np.nan_to_num(usually_voting[:, 0])
    otherwise = weights @ np.nan_to_num(from_logits(found[VOTE].usual))
    moved = swing.weight * swing.states[:, None] * toward_democrats(groundwork.options) if swing else None
    shares = groundwork.vote_targets(otherwise / otherwise.sum(), weights, moved)
    _, choosing = calibrated(found[VOTE], weights, shares)
    voting = {arm: shifted(plan, arm, probabilities) for arm, probabilities in voting.items()}
    pinned = {
        measure: 0 if targets is None else len(targets) for measure, targets in ((TURNOUT, rates), (VOTE, shares))
    }
    return Voters({TURNOUT: voting, VOTE: choosing}, found, pinned)


def shifted(plan: Plan, arm: str, turnout: Floats) -> Floats:
    """After the arm's turnout steps. Each moves its people's log odds alike, until their mean has moved as asked."""
    for step, chosen in plan.turnout_steps:
        if step.turnout and step.happens_in(arm):
            weights, logits = plan.people["weight"].to_numpy()[chosen], np.log(turnout[chosen].clip(1e-9))
            before = weights @ np.nan_to_num(turnout[chosen])
            target = before / before.sum() + np.array([1, -1]) * step.turnout / 100
            turnout = turnout.copy()
            turnout[chosen] = from_logits(logits + offsets(logits, weights, np.zeros(len(logits), int), target[None]))
    return turnout
