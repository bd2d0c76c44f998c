"""Each method's shares by subgroup, [subgroup, option], with every source of error that applies to it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from manyfolk.core.arrays import Flags, Floats
from manyfolk.core.randomness import generator
from manyfolk.gateway.design import FAMILY
from manyfolk.gateway.question import ORDERS
from manyfolk.gateway.surrogate import Audit
from manyfolk.validity.subgroups import Subgroups
from manyfolk.validity.uncertain import Uncertain


@dataclass(frozen=True)
class Raw:
    """The model's answers in one arm."""

    by_variant: Floats
    """[person, variant, option]."""
    audits: Sequence[tuple[Flags, Audit]]
    """Each surrogate used, with the people that it stood in for."""

    @cached_property
    def probabilities(self) -> Floats:
        """[person, option], over all wordings and orders."""
        # NumPy's own mean is several times slower over so short an axis.
        return reduce(np.add, self.by_variant.swapaxes(0, 1)) / self.by_variant.shape[1]


@dataclass(frozen=True)
class Sensitivity:
    """The largest change in any option's share."""

    order: float
    wording: float


def raw_estimate(raw: Raw, groups: Subgroups, seed: int) -> tuple[Uncertain, Sensitivity]:
    means = groups.means(raw.by_variant)
    ways = means.reshape(len(means), -1, ORDERS, means.shape[-1]).transpose(1, 2, 0, 3)
    wordings, orders, value = ways.mean(axis=1), ways.mean(axis=0), means.mean(axis=1)
    errors: dict[Hashable, Floats] = {
        "people": groups.sampling_errors(raw.probabilities),
        # Another wording could have been the only one, whereas the orders are always averaged.
        "wording": (wordings - value) / np.sqrt(len(wordings) - 1),
        "order": (orders - value) / np.sqrt(ORDERS * (ORDERS - 1)),
    }
    estimate = Uncertain(value, errors)
    for served, audit in raw.audits:
        estimate += _surrogate_error(audit, groups.means(served[:, None].astype(float)), groups, seed)
    return estimate, Sensitivity(float(np.ptp(orders[:, 0], axis=0).max()), float(np.ptp(wordings[:, 0], axis=0).max()))


def _surrogate_error(audit: Audit, served: Floats, groups: Subgroups, seed: int) -> Uncertain:
    """The bias that the audit found, the bias that it could have missed, and each subgroup's own."""
    count = np.sum(~np.isnan(audit.residuals[:, 0]))
    residuals = np.nan_to_num(audit.residuals)[:, None, :]
    shared = np.concatenate([residuals.sum(axis=0, keepdims=True), residuals]) / count
    # A subgroup's own error shrinks with the training families that it had. Random signs keep subgroups independent.
    families = 1 + groups.shares * audit.prompts / FAMILY
    signs = generator(seed, "signs").choice([-1, 1], (len(residuals), len(groups.labels), 1))
    own = residuals * signs / np.sqrt(count * families)[:, None]
    parts = np.concatenate([np.broadcast_to(shared, (len(shared), *own.shape[1:])), own]) * served
    return Uncertain(np.zeros(parts.shape[1:]), {("surrogate", audit.round): parts})


def with_response_error(anchored: Uncertain, raw: Uncertain, neutral: Uncertain) -> Uncertain:
    """Adds what wording, order and surrogates do to the model's response, where no humans have checked it."""
    slopes = [np.sum(estimate.value * (1 - estimate.value), axis=1, keepdims=True) for estimate in (anchored, raw)]
    response = (raw - neutral).map(lambda shares: shares * slopes[0] / np.maximum(slopes[1], 0.02))
    errors = {source: parts for source, parts in response.errors.items() if source != "people"}
    return anchored + Uncertain(np.zeros_like(anchored.value), errors)


def human_estimate(answers: Floats, groups: Subgroups, arm: str) -> Uncertain:
    """Weighted shares. Each subgroup's error is that of a random sample of its effective size."""
    shares, sizes = groups.means(answers), np.maximum(groups.effective_sizes, 1e-9)[:, None]
    options = answers.shape[1]
    # Half an answer more for each option, so that a unanimous handful does not look certain.
    smooth = (shares * sizes + 0.5) / (sizes + options / 2)
    parts = np.sqrt(smooth.T / sizes.T)[:, :, None] * (np.eye(options)[:, None] - smooth)
    # A source for each subgroup would be exact but huge. Those that are compared, a factor's levels, lie side by side.
    lanes = np.eye(min(len(shares), 32))[np.arange(len(shares)) % 32].T
    parts = (lanes[:, None, :, None] * np.nan_to_num(parts)).reshape(-1, *shares.shape)
    return Uncertain(shares, {("respondents", arm): parts})
