"""The timeline's `set`, on attributes that a file gives as numbers."""

import polars as pl
import pytest
from toy import one
from toy_town import Counter

from manyfolk import InputError, Study


@pytest.fixture
def with_owners_set_to(tmp_path):
    pl.DataFrame({"gender": ["Female", "Male"] * 10, "owns": [0, 0, 0, 1] * 5}).write_csv(tmp_path / "people.csv")
    study = {"model": "none", "people": {"from": tmp_path / "people.csv"}, "measures": {"owners": {"column": "owns"}}}
    return lambda value: Study(
        study | {"timeline": [{"set": {"owns": value}, "who": "person < 10"}, {"live": "10 minutes"}]},
        worlds=[Counter()],
    ).run(tmp_path / "run", progress=False)


def test_yes_counts_as_one(with_owners_set_to):
    assert one(with_owners_set_to("yes").estimates, measure="owners", option="mean")["estimate"] == pytest.approx(0.65)


def test_a_fraction_is_not_cut_to_a_whole_number(with_owners_set_to):
    with pytest.raises(InputError, match="owns takes a whole number"):
        with_owners_set_to(0.5)
