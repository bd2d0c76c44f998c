"""The fit of predicted effects to real ones, on made-up experiments and on published predictions."""

import gzip
import json

import numpy as np
import polars as pl
import pytest

from manyfolk.predictors.effects.fitting import Pairs, fit_trust, fitted_and_scored, score
from manyfolk.predictors.effects.trust import CAUTIOUS


def made_up(studies, slope, error=0.03, noise=0.02):
    """Two arms in each of ten outcomes of each study."""
    stream, size = np.random.default_rng(1), studies * 10
    predicted = stream.normal(0, 0.2, size)
    real = slope * predicted + stream.normal(0, np.hypot(error * 2**0.5, noise), size)
    return Pairs(np.arange(size) // 10, predicted, real, np.full(size, noise**2), np.zeros(size, bool))


def test_a_planted_weight_and_error_are_recovered_and_cover_studies_left_out():
    trust = fitted_and_scored(made_up(60, 0.5), CAUTIOUS, "60 toys")
    assert trust.ranks and trust.weight == pytest.approx(0.5, abs=0.03)
    assert trust.error == pytest.approx(0.03, abs=0.006)
    assert 0.93 < trust.score.coverage < 0.99
    assert trust.score.slope == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("slope", [0, -0.2])
def test_a_model_without_skill_gets_about_zero_and_the_spread_of_real_effects(slope):
    trust = fitted_and_scored(made_up(40, slope, error=0.05), CAUTIOUS, "40 toys")
    assert not trust.ranks and trust.weight < 0.02
    assert trust.score.error <= trust.score.error_of_none * 1.01
    assert trust.score.coverage > 0.92


def test_one_study_moves_the_cautious_weight_only_part_of_the_way():
    trust = fit_trust(made_up(1, 1.0))
    assert CAUTIOUS.weight + 0.05 < trust.weight < 0.85 and not trust.ranks


def published(folder, forecaster):
    with gzip.open(folder / "experiments" / "experiments.jsonl.gz", "rt", encoding="utf-8") as lines:
        arms = {(arm["study"], arm["outcome"], arm["arm"]): arm for arm in map(json.loads, lines)}
    table = pl.read_csv(folder / "experiments" / "published_predictions.csv.gz").filter(model=forecaster)
    studies, rows = table["study"].unique().sort().to_list(), []
    for row in table.to_dicts():
        one, other = (arms[row["study"], row["outcome"], row[side]] for side in ("arm", "reference"))
        noise = sum(arm["sd01"] ** 2 / arm["n"] for arm in (one, other))
        rows.append((studies.index(row["study"]), row["effect"], one["mean01"] - other["mean01"], noise))
    study, predicted, real, noise = np.array(rows).T
    return Pairs(study.astype(int), predicted, real, noise, np.zeros(len(rows), bool))


def test_replaying_the_published_predictions_recovers_their_correlation_and_shrinkage(survey_data):
    for forecaster, correlation in (("gpt-4", 0.73), ("human", 0.71), ("combined", 0.78)):
        pairs = published(survey_data, forecaster)
        # The published figures count each pair once, as if it were a study.
        each = Pairs(np.arange(len(pairs.real)), pairs.predicted, pairs.real, pairs.noise, pairs.reworded)
        assert score(each, each.predicted, each.noise).correlation == pytest.approx(correlation, abs=0.01)
    trust = fitted_and_scored(published(survey_data, "gpt-4"), CAUTIOUS, "")
    assert trust.ranks and trust.weight == pytest.approx(0.45, abs=0.07)
    assert trust.score.slope == pytest.approx(1, abs=0.1) and 0.92 < trust.score.coverage < 0.98
