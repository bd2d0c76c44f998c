import polars as pl
import pytest

from manyfolk.people.build import build_population
from manyfolk.people.settings import PeopleSettings


@pytest.fixture(scope="session")
def build():
    """Builds the population that a `people` block asks for, with `source` for `from`."""

    def build(source=None, seed=1, **block):
        return build_population(PeopleSettings.model_validate({"from": source, **block}), seed)

    return build


@pytest.fixture(scope="session")
def nation(build):
    return build("us-adults", size=100_000)


@pytest.fixture(scope="session")
def shares():
    """The weighted share of each level of a column, among those who have one."""

    def shares(table, column):
        totals = table.drop_nulls(column).group_by(column).agg(pl.sum("weight"))
        return dict(totals.with_columns(pl.col("weight") / pl.sum("weight")).iter_rows())

    return shares


@pytest.fixture
def write(tmp_path):
    def write(text, name="people.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write
