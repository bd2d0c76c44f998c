import polars as pl
import pytest

from manyfolk.core.errors import InputError
from manyfolk.people.crosstabs import ATTRIBUTES, shipped_pairs, shipped_respondents


def test_crosstabs_unfold_into_respondents_in_the_populations_types(nation, shares):
    voters = shipped_respondents("vote_2020")
    assert voters.select(ATTRIBUTES).schema == nation.table.select(ATTRIBUTES).schema
    assert shares(voters, "answer") == pytest.approx({"Joe Biden": 0.553, "Donald Trump": 0.447}, abs=1e-3)
    assert shares(voters.head(2000), "answer") == pytest.approx(shares(voters, "answer"), abs=0.03)


@pytest.mark.parametrize("attribute", ATTRIBUTES)
def test_respondents_have_the_nations_mix_within_each_party_too(nation, shares, attribute):
    humans = shipped_respondents("ban_assault_rifles")
    assert shares(humans, attribute) == pytest.approx(shares(nation.table, attribute), abs=0.005)
    for party in ("Democrat", "Independent", "Republican"):
        people = shares(nation.table.filter(party=party), attribute)
        assert shares(humans.filter(party=party), attribute) == pytest.approx(people, abs=0.012)


def test_pairs_agree_with_each_questions_own_answers_in_either_order(shares):
    pairs = shipped_pairs("trump_approval", "ban_assault_rifles")
    assert pairs.columns == ["party", "first", "second", "respondents", "weight_sum"]
    for column, question in (("first", "trump_approval"), ("second", "ban_assault_rifles")):
        alone = shares(shipped_respondents(question), "answer")
        assert shares(pairs.rename({"weight_sum": "weight"}), column) == pytest.approx(alone, abs=0.001)
    turned = shipped_pairs("ban_assault_rifles", "trump_approval").with_columns(first="second", second="first")
    assert sorted(turned.rows()) == sorted(pairs.rows())


def test_a_question_paired_with_itself_always_agrees():
    pairs = shipped_pairs("vote_2020", "vote_2020").filter(pl.col("first") == pl.col("second"))
    assert pairs["respondents"].sum() == shipped_respondents("vote_2020").height


def test_an_unknown_question_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'china_tariffs'"):
        shipped_respondents("china_tarifs")
    with pytest.raises(InputError, match="Did you mean 'china_tariffs'"):
        shipped_pairs("vote_2020", "china_tarifs")
