"""A user's world adds a table and a section of the report by the hooks that features use."""

import json
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import manyfolk
from manyfolk.report.page import write_report
from manyfolk.store.export import export
from manyfolk.study.recorded import open_run

STUDY = {"model": "none", "people": {"size": 20}, "arms": ["a", "b"], "replicates": 2, "timeline": [{"live": "2 days"}]}


class Noon:
    """Records a row at each noon."""

    tables = (manyfolk.Table("noons", {"day": int, "method": str, "people": float}),)

    def __init__(self, stop=None):
        self.stop, self.noons = stop, 0

    def start(self, life):
        life.columns["awake"] = np.ones(life.size)

    def act(self, life):
        life.measure("awake", life.columns["awake"])

    def settle(self, life):
        if (life.now.hour, life.now.minute) == (12, 0):
            self.noons += 1
            if self.noons == self.stop:
                raise KeyboardInterrupt
            life.record("noons", {"day": life.now.day, "method": "counted", "people": life.size})

    def section(self, run):
        noons = run.query("select day, people from noons where arm = 'a' and replicate = 0 order by day")
        return manyfolk.Section("<i>Noons</i>", f"There were {noons.height}.\n\n<script>alert(1)</script>", noons)


def test_a_world_adds_a_table_and_a_section_that_outlive_it(tmp_path):
    total = {"sql": "select arm, replicate, sum(people) as value from noons group by all"}
    study = STUDY | {"measures": {"total": total}}
    with pytest.raises(KeyboardInterrupt):
        manyfolk.Study(study, worlds=[Noon(stop=4)]).run(tmp_path / "run", progress=False)
    manyfolk.Study(study, worlds=[Noon()]).run(tmp_path / "run", progress=False)

    run = manyfolk.Run(tmp_path / "run")
    expected = [(arm, replicate, day, "counted", 20.0) for arm in "ab" for replicate in (0, 1) for day in (13, 14)]
    assert run.table("noons").rows() == expected
    assert run.query("select count(*) from noons").item() == 8
    assert run.estimates.filter(measure="total")["estimate"].to_list() == [40, 40]
    assert tmp_path / "out" / "noons.csv" in export(open_run(tmp_path / "run").folder, tmp_path / "out", "csv")

    first = run.report.read_text("utf-8")
    assert write_report(open_run(tmp_path / "run")).read_text("utf-8") == first
    assert "<h2>&lt;i&gt;Noons&lt;/i&gt;</h2>" in first and "<p>There were 2.</p>" in first
    assert "<td>14</td><td>20</td>" in first and "<script>alert" not in first


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"tables": {"noons": {"day": int}}}, "List a manyfolk.Table for it"),
        ({"tables": [manyfolk.Table("../noons", {"day": int})]}, "needs a name of small letters"),
        ({"tables": [manyfolk.Table("trips", {"day": int})]}, "has the name of another table"),
        ({"tables": [manyfolk.Table("noons", ["day"])]}, "needs columns with their types"),
        ({"tables": [manyfolk.Table("noons", {"Arm": str})]}, "Leave them out"),
        ({"tables": [manyfolk.Table("moons", {"day": int})]}, "'noons', which is not one of its tables.*moons"),
        ({"tables": [manyfolk.Table("noons", {"day": int, "method": str})]}, "cannot record 'people'"),
        (
            {"tables": [manyfolk.Table("noons", {"day": int, "method": pl.Int8, "people": int})]},
            "do not fit the table",
        ),
        ({"settle": lambda life: life.record("trips", {"person": [1]})}, "'trips', which is not one of its tables"),
        ({"settle": lambda life: life.record("noons", {"day": [1, 2], "people": [1, 2, 3]})}, "do not fit the table"),
        ({"act": lambda life: life.record("noons", {"day": 1})}, "Do that in `settle`"),
        ({"section": lambda run: "Noons"}, "must give a manyfolk.Section"),
    ],
)
def test_a_mistake_in_a_worlds_table_or_section_names_its_mend(changes, said, tmp_path):
    world = Noon()
    vars(world).update(changes)
    with pytest.raises(manyfolk.InputError, match=said):
        manyfolk.Study(STUDY | {"timeline": [{"live": "9 hours"}]}, worlds=[world]).run(
            tmp_path / "run", progress=False
        )


def test_a_world_may_use_the_name_tables_for_something_else(tmp_path):
    cafe = SimpleNamespace(tables=20, start=id, act=id, settle=lambda life: life.measure("seated", 1))
    run = manyfolk.Study(STUDY | {"timeline": [{"live": "1 hour"}]}, worlds=[cafe]).run(tmp_path, progress=False)
    assert run.estimates.filter(measure="seated")["estimate"].to_list() == [1, 1]


def test_a_run_that_other_code_began_starts_over(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        manyfolk.Study(STUDY, worlds=[Noon(stop=4)]).run(tmp_path, progress=False)
    about = json.loads((tmp_path / "run.json").read_text())
    del about["code"]  # As the first release wrote it, under the same version.
    (tmp_path / "run.json").write_text(json.dumps(about))
    manyfolk.Study(STUDY, worlds=[again := Noon()]).run(tmp_path, progress=False)
    assert again.noons == 8
