"""Lays a count out as the rows of `regions`, `winners` and `seats`."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from manyfolk.features.election.count import count, simulated
from manyfolk.features.election.inputs import ElectionInputs
from manyfolk.stats.uncertain import Uncertain


def tally(inputs: ElectionInputs, shares: Uncertain, seed: int | None) -> Iterator[tuple[str, pl.DataFrame]]:
    """Counts shares [contest, option], which are zero where nothing is known.

    With no seed, no chances are simulated.
    """
    names = list(inputs.contests)
    seats = np.array(list(inputs.contests.values()))
    options = np.arange(len(inputs.options))
    college = inputs.settings.college
    known = shares.value.any(axis=1)
    # A contest whose shares are all equal is called for nobody.
    called = count(shares.value[None], seats * (np.ptp(shares.value, axis=1) > 1e-6), college)
    low, high = shares.interval_within(np.zeros(1), np.ones(1)) if shares.errors else (shares.value, shares.value)
    regions = {
        "region": np.repeat(names, len(options)),
        "option": inputs.options * len(names),
        "share": shares.value.ravel(),
        "low": low.ravel(),
        "high": high.ravel(),
        "seats": np.repeat(seats, len(options)),
    }
    winners = {"option": inputs.options, "share": shares.value[-1], "seats": called.seats[0]}
    if seed is not None:
        drawn = count(simulated(shares.value, shares.errors, seed), seats, college)
        tipping = np.bincount(drawn.tipping + 1, minlength=len(names) + 1)[1:] / len(drawn.tipping)
        regions["win_probability"] = (drawn.winners[:, :, None] == options).mean(axis=0).ravel()
        regions["tipping_probability"] = np.repeat(tipping, len(options))
        winners["win_probability"] = (drawn.elected[:, None] == options).mean(axis=0)
        winners["seats_low"], winners["seats_high"] = np.quantile(drawn.seats, [0.025, 0.975], axis=0, method="nearest")
        for option, won in zip(inputs.options, drawn.seats.T, strict=True):
            totals, times = np.unique(won, return_counts=True)
            yield "seats", pl.DataFrame({"option": option, "seats": totals, "probability": times / len(won)})
    yield "regions", pl.DataFrame(regions).filter(np.repeat(known, len(options)))
    yield "winners", pl.DataFrame(winners)
