import pytest

from manyfolk.validity.methods import leading_method, method_of


@pytest.mark.parametrize(
    ("model", "humans", "calibrated", "method"),
    [
        (False, False, False, "baseline"),
        (False, True, True, "baseline"),
        (True, True, False, "anchored"),
        (True, True, True, "anchored"),
        (True, False, True, "corrected"),
        (True, False, False, "raw"),
    ],
)
def test_a_method_is_named_for_what_it_rests_on(model, humans, calibrated, method):
    assert method_of(model=model, humans=humans, calibrated=calibrated) == method


def test_the_method_with_the_most_human_data_leads():
    assert leading_method({"baseline", "raw", "anchored", "human"}) == "anchored"
    assert leading_method(["baseline", "raw", "corrected"]) == "corrected"
    assert leading_method(["baseline", "raw"]) == "raw"
