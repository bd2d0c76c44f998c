"""The real CES and ANES files as people and as humans, with the baseline."""

import polars as pl
import pytest
from toy import one

from manyfolk import Study

VOTE = {"vote": {"text": "Whom did you vote for?", "options": ["Joe Biden", "Donald Trump"]}}
# The usual us-adults lean Democratic, as the CES does, so these get a party split nearer the other surveys'.
US_ADULTS = {
    "from": "us-adults",
    "margins": {"party": {"Democrat": 35, "Independent": 32, "Republican": 30, "Other": 3}},
}
STATA = {"columns": {"party": "V201231x", "race": "V201549x", "age": "V201507x"}, "weight": "V200010b"}


@pytest.mark.parametrize("as_people", [True, False])
@pytest.mark.parametrize(
    ("file", "column", "keys", "biden"),
    [
        ("anes2020.csv.gz", "vote_2020", {"weight": "weight_post"}, 0.557),
        ("anes2020_sample.dta", "V202110x", STATA, 0.557),
        ("ces2022.csv.gz", "vote_2020", {"weight": "weight_registered"}, 0.530),
    ],
)
def test_the_published_share_is_recovered(survey_data, tmp_path, file, column, keys, biden, as_people):
    source = {"from": survey_data / "surveys" / file, **keys}
    study = {"model": "none", "questions": VOTE, "groups": ["race"], "people": source if as_people else US_ADULTS}
    done = Study(study | {"humans": source | {"answers": {"vote": column}, "anchor": 400}}).run(tmp_path / "run")
    human, baseline = (one(done.estimates, method=method, option="Joe Biden") for method in ("human", "baseline"))
    assert human["estimate"] == pytest.approx(biden, abs=0.015)
    assert baseline["estimate"] == pytest.approx(biden, abs=0.07)
    black = done.estimates.filter(pl.col("subgroup").str.starts_with("race=Black"), option="Joe Biden")
    assert black.height == 2 and black["estimate"].min() > 0.7


def test_the_shipped_crosstabs_agree_with_the_raked_file(survey_data, tmp_path):
    shares = []
    for source in ("ces2020", survey_data / "surveys" / "ces2020.csv.gz"):
        changes = {"model": "none", "people.size": 2000, "humans.from": source}
        shares.append(Study("poll", changes).run(tmp_path / str(len(shares))).estimates.filter(method="human"))
    # The crosstabs are weighted to more than a file is raked to, so only the totals should agree.
    shipped, raked = (own.filter(subgroup="all")["estimate"].to_numpy() for own in shares)
    assert shipped == pytest.approx(raked, abs=0.02)
