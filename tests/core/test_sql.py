import polars as pl
import pytest

from manyfolk import InputError
from manyfolk.core import sql
from manyfolk.people.conditions import evaluate, select
from manyfolk.store.query import query_tables

PEOPLE = pl.DataFrame({"age": [20, 40, 60], 'a "b"': ["x", "y", None]})
ENDLESS = "with recursive r(n) as (select 1 union all select n + 1 from r) select count(*) from r"


def test_endless_sql_is_stopped_and_the_next_works(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sql, "EXPRESSION_SECONDS", 1)
        patch.setattr(sql, "STATEMENT_SECONDS", 1)
        with pytest.raises(InputError, match="takes over 1 seconds") as caught:
            select(PEOPLE, f"age < ({ENDLESS})", ("people", "where"))
        with pytest.raises(InputError, match="takes over 1 seconds"):
            query_tables({}, ENDLESS)
    assert caught.value.key == ("people", "where")
    assert select(PEOPLE, "age > 30", ()).tolist() == [False, True, True]


@pytest.mark.parametrize(
    "statement",
    ["select len(range(100000000))", "select list(range) from range(100000000)", "from range(100000000)"],
    ids=["one value", "an aggregate", "the result"],
)
def test_sql_that_needs_too_much_memory_is_stopped(monkeypatch, statement):
    monkeypatch.setattr(sql, "MEMORY", 300_000_000)
    with pytest.raises(InputError, match=r"needs over 0\.3 GB of memory"):
        query_tables({}, statement)


def test_the_limits_grow_with_the_tables_that_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr(sql, "MEMORY", 300_000_000)
    pl.select(person=pl.int_range(12_000_000)).write_parquet(tmp_path / "large.parquet")
    tables = {"large": tmp_path / "large.parquet"}
    assert query_tables(tables, "from large").height == 12_000_000
    with pytest.raises(InputError, match="needs over"):
        query_tables(tables, "from range(12000000)")


def test_an_expression_gets_the_columns_that_it_names():
    assert evaluate(PEOPLE, '''AGE > 30 and "a ""b""" = 'y' ''', ()).to_list() == [False, True, None]
    assert evaluate(PEOPLE, "columns('^ag') + 1", ()).to_list() == [21, 41, 61]


def test_an_error_after_the_first_rows_is_reported():
    with pytest.raises(InputError, match="Invalid Input Error: late"):
        query_tables({}, "select case when range = 900000 then error('late') else 1 end from range(1000000)")
