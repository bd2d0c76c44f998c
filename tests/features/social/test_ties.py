import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyfolk import InputError
from manyfolk.features.social.circles import generate_ties
from manyfolk.features.social.edge_list import read_ties
from manyfolk.features.social.parameters import SocialParameters
from manyfolk.features.social.tie_loops import NOBODY, pick_links
from manyfolk.features.social.ties import COLLEAGUE, FAMILY, FRIEND, Ties
from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings

NAMED = pl.DataFrame({"person": range(4), "name": ["ann", "bo", "cy", "di"]})


def plain(size, ends):
    return Ties.of(size, np.array(ends).reshape(-1, 2), np.ones(len(ends)), np.ones(len(ends)))


@pytest.fixture(scope="module")
def people():
    return build_population(PeopleSettings(size=4039), 1).table


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1))
def test_each_pair_is_one_tie_with_a_link_at_each_end(pairs):
    ties = plain(8, pairs)
    links = [(person, ties.other[link]) for person in range(8) for link in range(*ties.starts[person : person + 2])]
    assert sorted(links) == sorted({pair for a, b in pairs if a != b for pair in ((a, b), (b, a))})
    assert [sorted(link) for link in links] == ties.ends[ties.tie].tolist()


def test_a_triangle_with_a_tail_has_its_known_shape():
    shape = plain(4, [(0, 1), (1, 2), (0, 2), (2, 3)]).shape()
    assert shape == pytest.approx({"mean_degree": 2, "median_degree": 2, "clustering": 7 / 12, "transitivity": 3 / 5})


def test_generated_ties_resemble_ego_facebook(people, survey_data):
    real = plain(4039, pl.read_csv(survey_data / "opinion" / "ego_facebook_edges.csv").to_numpy()).shape()
    made = generate_ties(people, ["race", "party"], {}, 40, SocialParameters.homophily, seed=3).shape()
    for name in ("mean_degree", "median_degree", "clustering"):
        assert made[name] == pytest.approx(real[name], rel=0.12)


def test_ties_follow_households_workplaces_and_likeness(people):
    town = {"household": np.arange(4039) // 3, "job": np.arange(4039) % 50}
    ties, party = (
        generate_ties(people, ["party"], town, 10, SocialParameters.homophily, seed=1),
        people["party"].to_numpy(),
    )
    family, colleagues, friends = (ties.ends[ties.kind == kind].T for kind in (FAMILY, COLLEAGUE, FRIEND))
    assert family.shape[1] == 4039 // 3 * 3 and (family[0] // 3 == family[1] // 3).all()
    assert (colleagues[0] % 50 == colleagues[1] % 50).all()
    assert set(people["employment"][colleagues.ravel()]) == {"Full-time", "Part-time"}
    assert 2 * friends.shape[1] / 4039 == pytest.approx(10, rel=0.03)
    assert (party[friends[0]] == party[friends[1]]).mean() > (party == np.roll(party, 1)).mean() + 0.15


def test_partners_are_picked_by_strength_among_those_who_are_there():
    ties, draws = plain(5, [(0, 1), (0, 2), (0, 3), (0, 4)]), (np.arange(5000) + 0.5) / 5000
    strength, barred = np.array([0.2, 0.4, 1, 1], np.float32), np.array([False, False, True, False])

    def picked(where):
        speakers = np.zeros(5000, int)
        return pick_links(
            speakers, draws, np.ones((5000, 3)), ties.links, strength, barred, np.array(where), np.zeros(5), 0.5
        )

    assert np.bincount(ties.other[picked([0, 0, 0, 0, 1])]) / 5000 == pytest.approx([0, 0.2, 0.8], abs=1e-3)
    assert (picked([0, 1, 1, 0, 1]) == NOBODY).all()


@pytest.mark.parametrize(
    "text",
    [
        "source,target,kind,strength\nann,bo,family,0.9\ncy,bo,friend,0.5\n",
        "Ann,BO,family,0.9\ncy,bo,friend,0.5\n",
        "ann bo {'kind': 'family', 'weight': 0.9}\ncy bo {'weight': np.float64(0.5), 'met': 'work, {2019}'}\n",
        "# By me, today; ok\n#\nann,bo,{'weight': 0.9, 'kind': 'family'}\ncy,bo,{'weight': 0.5}\nbo,cy,{}\n",
        "ann\tbo\t{'strength': 0.9, 'kind': 'family'}\n# Later\ncy\tbo\t{'strength': 5e-01}\n",
        "# By me, today; ok\n#\nann;bo;0.9;family\ncy;bo;0.5;friend\n",
        "ann bo 0.9 family # sisters\ncy bo 0.5\n",
        "# Nodes: 4\nann bo family 0.9\ncy  bo friend 0.5\n",
        "\ufeffOur ties\r\n\r\nSource;Target;Kind;Strength\r\n ann ;bo;Family;0,9\r\ncy;bo;;0,5\r\nbo;ann;;0,1\r\n",
    ],
)
def test_an_edge_list_is_read_as_it_is_saved(tmp_path, text):
    (tmp_path / "ties.csv").write_text(text, "utf-8", newline="")
    table = read_ties(tmp_path / "ties.csv", "name", NAMED, 1).table()
    assert table.rows() == [(0, 1, "family", pytest.approx(0.9)), (1, 2, "friend", 0.5)]


@pytest.mark.parametrize(
    "text", ["0 1 {'weight': 4}\n1 2 {'weight': 1}\n", "0 1 4.0\n1 2 1.0\n", "from,to,Weight\n0,1,80\n1,2,20\n"]
)
def test_weights_over_one_are_divided_by_the_largest(tmp_path, text):
    (tmp_path / "ties.txt").write_text(text)
    assert read_ties(tmp_path / "ties.txt", None, NAMED, 1).strength.tolist() == [1, 0.25]


@pytest.mark.parametrize(
    ("text", "column", "mend"),
    [
        ("source,target\nann,bo\nann,zed\n", "name", "tie 2 names 'zed'"),
        ("source,target\n0,1\n2,4\n", None, "tie 2 names '4'"),
        ("source,target\n0,1\n2,\n", None, "tie 2 has no target"),
        ("0,1\n2,4\n", None, "tie 2 names '4'"),
        ("0,1\n1,2,0.5\n2,3,0.5\n", None, "uneven, as at '0,1'"),
        ("0 1 {}\n1 2 {'weight': \n", None, "attributes on line 2"),
        ("0 1 {}\nJo Li 2 {}\n", None, "line 2 does not start with two names"),
        ("0 1 1082040961\n1 2 1082155839\n", None, "from 0 to 1"),
        ("source,target\n", None, "it has no rows"),
        ("a,b\n2,3\n", None, "names `source` and `target`"),
        ("source,target\n0,1\n", "nmae", "Did you mean 'name'?"),
        ("source,target,kind\n0,1,freind\n", None, "Did you mean 'friend'?"),
        ("source,target,strength\n0,1,80\n", None, "from 0 to 1"),
    ],
)
def test_a_bad_edge_list_names_its_row_and_its_mend(tmp_path, text, column, mend):
    (tmp_path / "ties.csv").write_text(text)
    with pytest.raises(InputError) as caught:
        read_ties(tmp_path / "ties.csv", column, NAMED, 1)
    assert mend in str(caught.value)


@pytest.mark.parametrize("text", ["#a #b {}\n#b #c {}\n", "# Tags\n#a #b\n#b #c\n"])
def test_a_name_may_start_like_a_comment(tmp_path, text):
    (tmp_path / "ties.edgelist").write_text(text)
    ties = read_ties(tmp_path / "ties.edgelist", "name", pl.DataFrame({"name": ["#a", "#b", "#c"]}), 1)
    assert ties.ends.tolist() == [[0, 1], [1, 2]]


def test_an_adjacency_list_is_named_as_the_cause(tmp_path):
    (tmp_path / "ties.txt").write_text("0 1 2 3\n1 2\n")
    with pytest.raises(InputError, match="as in an adjacency list"):
        read_ties(tmp_path / "ties.txt", None, NAMED, 1)
