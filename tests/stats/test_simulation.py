"""A short run of the simulation study in benchmarks/validation."""

import runpy
from pathlib import Path

import pytest

STUDY = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "validation" / "simulation.py"))


@pytest.mark.parametrize("setting", STUDY["SETTINGS"])
def test_estimates_are_unbiased_and_their_intervals_cover(setting):
    rows = STUDY["simulate"](setting, pilots=6)
    errors = rows.filter("everyone")["error"]
    assert abs(errors.mean()) < 3 * errors.std() / len(errors) ** 0.5
    # Thirty questions pin the coverage down to about four points. Errors in standard errors show over-wide intervals.
    assert rows["covered"].mean() > 0.88
    assert (rows["error"].abs() / rows["width"] * 3.92).median() == pytest.approx(0.67, abs=0.2)
