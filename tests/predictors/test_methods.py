import pytest

from manyfolk.predictors.methods import leading_method, method_of


@pytest.mark.parametrize(
    ("model", "humans", "method"),
    [(False, False, "baseline"), (False, True, "baseline"), (True, True, "anchored"), (True, False, "raw")],
)
def test_a_method_is_named_for_what_it_rests_on(model, humans, method):
    assert method_of(model=model, humans=humans) == method


def test_the_method_with_the_most_human_data_leads():
    assert leading_method({"baseline", "raw", "anchored", "human"}) == "anchored"
    assert leading_method(["baseline", "raw", "corrected"]) == "corrected"
    assert leading_method(["baseline", "raw"]) == "raw"
