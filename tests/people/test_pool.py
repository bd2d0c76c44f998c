import json

import polars as pl
import pytest

from manyfolk.cli.population import save_people
from manyfolk.core.errors import InputError
from manyfolk.people.persona import Persona
from manyfolk.people.pool import PoolAbout, pool_about, save_pool

ABOUT = PoolAbout("posters", ("posts", "mood"), ("Made up for a test.",), model_labelled=("mood",))
TABLE = pl.DataFrame(
    {
        "weight": [0.5, 2.0, 1.25, 4.0],
        "mood": pl.Series(["Low", "High", "Refused", None], dtype=pl.Enum(["Low", "Unused", "High", "Refused"])),
        # Each of these would be changed in a survey file.
        "posts": ["  two\nlines ", "NA", "HELLO", "hello"],
        "score": [1, -9, 2, 3],
    }
)


@pytest.fixture
def pool(tmp_path):
    save_pool(TABLE, ABOUT, tmp_path / "pool[1].parquet")
    return tmp_path / "pool[1].parquet"


def test_a_pool_is_read_back_as_it_was_saved(build, pool):
    population = build(pool)
    assert pool_about(pool) == ABOUT
    assert population.table.drop("person").equals(TABLE)
    assert population.table.drop("person").schema == TABLE.schema
    assert (population.name, population.describe) == ("posters", ("posts", "mood"))
    assert population.notes[0] == "Made up for a test."
    assert "model-labelled" in population.notes[1] and population.notes[1].endswith("mood.")


def test_members_are_drawn_by_their_weights(build, pool, shares):
    assert shares(build(pool, size=31).table, "score") == pytest.approx({1: 2 / 31, -9: 8 / 31, 2: 5 / 31, 3: 16 / 31})


def test_saving_again_keeps_what_a_pool_says_of_itself(build, pool, tmp_path):
    save_people(build(pool), tmp_path / "copy.parquet")
    assert pool_about(tmp_path / "copy.parquet").model_labelled == ("mood",)
    assert build(tmp_path / "copy.parquet").notes == build(pool).notes


def test_a_saved_us_adults_pool_gives_the_same_personas(build, nation, tmp_path):
    save_people(nation, tmp_path / "us.parquet")
    drawn = build(tmp_path / "us.parquet", size=500)
    assert (drawn.name, drawn.synthetic, drawn.table.schema) == ("US adults", True, nation.table.schema)
    persona = Persona.of(drawn.reference, drawn.describe)
    assert persona == Persona.of(nation.reference, nation.describe)
    assert persona.phrased == persona.describe


def test_a_pool_never_replaces_a_file(pool):
    before = pool.read_bytes()
    with pytest.raises(InputError, match="was not written"):
        save_pool(TABLE.head(1), ABOUT, pool)
    assert pool.read_bytes() == before
    assert list(pool.parent.iterdir()) == [pool]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.drop("mood"), "no column 'mood'"),
        (TABLE.with_columns(weight=0.0), "not every weight"),
        (TABLE.with_columns(person=1), "numbers for itself"),
        (TABLE.clear(), "no people"),
    ],
)
def test_a_pool_that_no_study_could_use_is_not_saved(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        save_pool(table, ABOUT, tmp_path / "pool.parquet")
    assert not list(tmp_path.iterdir())


def test_other_files_are_not_pools(tmp_path, write):
    TABLE.write_parquet(tmp_path / "plain.parquet")
    assert pool_about(tmp_path / "plain.parquet") is None
    assert pool_about(write("age\n30\n")) is None


def test_a_newer_format_asks_for_an_upgrade(build, tmp_path):
    TABLE.write_parquet(tmp_path / "new.parquet", metadata={"manyfolk.pool": json.dumps({"format": 2})})
    with pytest.raises(InputError, match=r"new\.parquet is a pool of format 2.*Upgrade") as caught:
        build(tmp_path / "new.parquet")
    assert caught.value.key == ("people", "from")


def test_a_pool_that_is_cut_short_is_named(build, pool):
    pool.write_bytes(pool.read_bytes()[:200])
    with pytest.raises(InputError, match="parquet cannot be read"):
        build(pool)


@pytest.mark.parametrize("block", [{"missing": "NA"}, {"weight": "score"}, {"year": 2020}, {"state": "PA"}])
def test_keys_that_do_not_suit_a_pool_are_refused(build, pool, block):
    with pytest.raises(InputError) as caught:
        build(pool, **block)
    assert caught.value.key == ("people", *block)
