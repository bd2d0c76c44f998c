import polars as pl
import pytest

from manyfolk.people.align import align


@pytest.mark.parametrize(
    ("column", "values", "attribute", "expected"),
    [
        ("Sex", ["woman", "M", None], "gender", ["Female", "Male", None]),
        ("age", [18, 29, 30, 95], "age_group", ["18-29", "18-29", "30-39", "70+"]),
        ("race", ["White, non-Hispanic", "Asian", "Latina"], "race", ["White", "Other", "Hispanic"]),
        ("educ", ["2-year", "4-year", "Post-grad"], "education", ["Some college", "College degree", "Postgraduate"]),
        ("faminc", ["$20,000 - $29,999", "$500,000 or more"], "income", ["Under $30k", "$150k or more"]),
        ("income", [29_999, 30_000], "income", ["Under $30k", "$30k-60k"]),
        ("pid7", ["Strong Democrat", "Lean Republican"], "party", ["Democrat", "Independent"]),
        ("state", ["Pennsylvania", "tx"], "state", ["PA", "TX"]),
        ("state", ["Pennsylvania", "tx"], "region", ["Northeast", "South"]),
    ],
)
def test_labels_are_translated(nation, column, values, attribute, expected):
    aligned, notes = align(pl.DataFrame({column: values}), nation.table, [attribute])
    assert (aligned[attribute].to_list(), notes) == (expected, [])
    assert aligned[attribute].dtype == nation.table[attribute].dtype


def test_what_cannot_be_matched_is_noted(nation):
    humans = pl.DataFrame(
        {
            "gender": ["Male", "Female", "Non-binary"],
            "education": ["College degree", "College degree", "No college degree"],
            "income": [1, 2, 3],
        }
    )
    aligned, notes = align(humans, nation.table, ["gender", "education", "income", "party"])
    assert aligned.to_dict(as_series=False) == {"gender": ["Male", "Female", None]}
    assert notes == [
        "For 1 of the respondents, gender counts as unknown: the population has no match for 'Non-binary'.",
        "The respondents' education is left out: the population has no match for 'No college degree'.",
        "The respondents' income is left out: the population has no match for '1', '2', '3'.",
        "The respondents' file does not give party.",
    ]
