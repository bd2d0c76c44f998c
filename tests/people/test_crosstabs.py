import pytest

from manyfolk.core.errors import InputError
from manyfolk.people.crosstabs import ATTRIBUTES, shipped_respondents


def test_crosstabs_unfold_into_respondents_in_the_populations_types(nation, shares):
    voters = shipped_respondents("vote_2020")
    assert voters.select(ATTRIBUTES).schema == nation.table.select(ATTRIBUTES).schema
    assert shares(voters, "answer") == pytest.approx({"Joe Biden": 0.584, "Donald Trump": 0.416}, abs=1e-3)
    assert shares(voters.head(2000), "answer") == pytest.approx(shares(voters, "answer"), abs=0.03)


def test_an_unknown_question_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'china_tariffs'"):
        shipped_respondents("china_tarifs")
