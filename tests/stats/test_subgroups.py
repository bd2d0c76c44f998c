import numpy as np
import polars as pl

from manyfolk.core.arrays import ROWS_AT_ONCE
from manyfolk.people.attributes import Attribute
from manyfolk.stats.subgroups import BLOCKS, Subgroups, blocks_of


def test_sums_over_several_slices_match_those_taken_one_subgroup_at_a_time():
    rng, count = np.random.default_rng(1), 2 * ROWS_AT_ONCE + 5
    towns = [f"town {number:03}" for number in range(200)]
    people = pl.DataFrame(
        {
            "person": np.arange(count),
            "weight": rng.uniform(0.5, 2, count),
            "side": pl.Series(["left", "right", "neither", None], dtype=pl.Categorical)[rng.integers(4, size=count)],
            "town": pl.Series([*towns, None], dtype=pl.Enum(towns))[rng.integers(201, size=count)],
        }
    )
    shares = rng.dirichlet([1, 1], count)
    shares[rng.random(count) < 0.1] = np.nan
    groups = Subgroups([Attribute("side", ("right", "left")), Attribute.of(people["town"])], people)
    means, errors, weights = groups.means(shares), groups.sampling_errors(shares), people["weight"].to_numpy()

    for column, level in [("side", "right"), ("side", "left"), ("town", towns[0]), ("town", towns[-1])]:
        place, inside = groups.labels.index(f"{column}={level}"), people[column].eq_missing(level).to_numpy()
        answered = inside & ~np.isnan(shares[:, 0])
        mean = np.average(shares[answered], axis=0, weights=weights[answered])
        pulls = weights[answered] * (shares[answered, 0] - mean[0]) / weights[answered].sum()
        assert groups.counts[place] == inside.sum()
        assert np.allclose(means[place], mean)
        assert np.allclose(errors[:, place, 0], np.bincount(blocks_of(people)[answered], pulls, BLOCKS))
