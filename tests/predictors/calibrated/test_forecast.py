"""From a forecast's shares and covariances to each person's probabilities."""

import numpy as np
import polars as pl
import pytest

from manyfolk.predictors.calibrated.axes import US_AXES, positions, us_reference_on
from manyfolk.predictors.calibrated.forecast import ErrorSizes, Forecast

NAMES = [axis.name for axis in US_AXES]
REFERENCE = us_reference_on(US_AXES)


def forecast_of(probabilities):
    scores = (REFERENCE - REFERENCE.mean(axis=0)) / REFERENCE.std(axis=0)
    errors = ErrorSizes(0.05, 1.0, 0.004 * np.eye(len(US_AXES)), 0.002, 2.0, 0.5)
    return Forecast(probabilities.mean(axis=0), scores.T @ probabilities / len(scores), errors, REFERENCE)


def by_party():
    odds = np.exp(np.outer(REFERENCE[:, NAMES.index("party")], [1.0, 0, -1]) + np.array([0.5, -1, 0]))
    return odds / odds.sum(axis=1, keepdims=True)


def test_a_logit_is_recovered_from_its_moments():
    model = forecast_of(by_party()).among(np.ones(len(US_AXES), bool))
    found = model.probabilities(model.scores(REFERENCE))
    assert found.mean(axis=0) == pytest.approx(by_party().mean(axis=0), abs=1e-3)
    assert np.abs(found - by_party()).mean() < 0.015


def test_an_unknown_party_acts_through_ideology():
    model = forecast_of(by_party()).among(np.array(NAMES) == "ideology")
    found, liberals = model.probabilities(model.scores(REFERENCE)), REFERENCE[:, NAMES.index("ideology")] > 0
    assert found[liberals].mean(axis=0) == pytest.approx(by_party()[liberals].mean(axis=0), abs=0.03)
    assert found[liberals, 0].mean() > found[:, 0].mean() + 0.1


def test_people_with_no_known_attribute_get_the_overall_shares():
    model = forecast_of(by_party()).among(np.zeros(len(US_AXES), bool))
    assert model.probabilities(model.scores(REFERENCE[:1]))[0] == pytest.approx(by_party().mean(axis=0), abs=1e-3)


def test_a_surveys_own_bands_are_placed_between_ours():
    people = pl.DataFrame(
        {
            "age": ["18-29", "30-49", "50-64", "65+"],
            "education": ["High school or less", "Some college", "College graduate or more", None],
            "income": ["Under $50k", "$50k-100k", "$100k or more", "Refused"],
        }
    )
    placed = dict(zip(NAMES, positions(US_AXES, people).T, strict=True))
    assert placed["age"] == pytest.approx([24, 39.5, 57, 73], abs=1.5)
    assert placed["education"][:3] == pytest.approx([0, 1, 2.4], abs=0.2)
    assert placed["income"][:3] == pytest.approx([-1, 0, 1], abs=0.15)
    assert np.isnan([placed["education"][3], placed["income"][3], *placed["party"]]).all()
