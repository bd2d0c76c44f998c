"""People of unequal weight are drawn by it before they live."""

import numpy as np
import polars as pl
import pytest
from toy import one
from toy_town import Counter

from manyfolk import InputError, Study

ROWS = 1000
POOR = np.arange(ROWS) % 2 == 0
WEIGHTS = np.where(POOR, 1.0, 9.0)


@pytest.fixture
def live(tmp_path):
    """Runs a study of these people with no model."""

    def run(people, own_worlds=(), settings=None, **keys):
        name = f"run-{len(list(tmp_path.glob('run-*.csv')))}"
        people.write_csv(tmp_path / f"{name}.csv")
        study = {"model": "none", "people": {"from": tmp_path / f"{name}.csv", **(settings or {})}} | keys
        return Study(study, worlds=own_worlds).run(tmp_path / name, progress=False)

    return run


def workers(poor, **columns):
    income = np.where(poor, 20_000, 120_000)
    return pl.DataFrame({"employment": "Full-time", "income": income, "band": np.where(poor, "low", "high"), **columns})


def test_a_basic_income_has_the_effect_that_it_has_among_the_people_whom_the_weights_stand_for(live):
    def effects(people, **settings):
        paid = {"set": {"basic_income": 1000}, "who": "band = 'low'", "arms": "paid"}
        keys = {"arms": ["control", "paid"], "timeline": [paid, {"live": "2 months"}], "groups": "band"}
        run = live(people, settings=settings, worlds={"economy": {"funding": "tax", "shocks": 0}}, **keys)
        found = run.effects.filter(measure="net_income", time=0)
        return [one(found, option="mean", subgroup=group)["estimate"] for group in ("all", "band=low", "band=high")]

    truth = effects(workers(np.arange(ROWS) % 10 == 0))
    assert truth == pytest.approx([0, 975, -108], abs=10)
    for size in ({}, {"size": 3000}):
        assert effects(workers(POOR, wt=WEIGHTS), weight="wt", **size) == pytest.approx(truth, abs=10)


@pytest.mark.parametrize("settings", [{"weight": "wt"}, {"margins": {"band": {"low": 10, "high": 90}}}])
def test_a_users_world_meets_people_in_their_weighted_shares(live, settings):
    class Crowd(Counter):
        def settle(self, life):
            life.measure("poor_neighbours", np.full(life.size, (life.people["band"] == "low").mean()))

    run = live(workers(POOR, wt=WEIGHTS), [Crowd()], settings, timeline=[{"live": "10 minutes"}])
    assert one(run.estimates, measure="poor_neighbours", option="mean")["estimate"] == pytest.approx(0.1, abs=0.002)
    assert run.table("people")["weight"].to_list() == [1] * ROWS
    assert "drawn by weight" in run.report.read_text("utf-8")


def test_people_of_equal_weight_keep_their_rows(live):
    people = workers(POOR, wt=2.5, row=np.arange(ROWS))
    run = live(people, [Counter()], {"weight": "wt"}, timeline=[{"live": "10 minutes"}], groups="row")
    assert run.table("people")["row"].to_list() == list(range(ROWS))


@pytest.mark.parametrize("size", [{}, {"size": 400}])
def test_households_are_drawn_whole(live, size):
    household = np.repeat(np.arange(400), [1, 4] * 200)
    large = household % 2 == 1
    people = workers(large, household=household, wt=np.where(large, 1.0, 12.0))
    run = live(people, [Counter()], {"weight": "wt", **size}, timeline=[{"live": "10 minutes"}])
    drawn = run.table("people")
    assert set(drawn.group_by("household", "band").len().select("band", "len").rows()) == {("high", 1), ("low", 4)}
    assert (drawn["band"] == "low").mean() == pytest.approx(0.25, abs=0.01)
    assert drawn.height == pytest.approx(size.get("size", ROWS), abs=4)


def test_people_whom_an_edge_list_names_are_not_drawn_again(live, tmp_path):
    pl.DataFrame({"source": np.arange(ROWS), "target": np.roll(np.arange(ROWS), 1)}).write_csv(tmp_path / "ties.csv")
    people, social = workers(POOR, wt=WEIGHTS), {"social": {"edges": tmp_path / "ties.csv"}}
    keys = {"settings": {"weight": "wt"}, "timeline": [{"live": "10 minutes"}]}
    assert live(people, worlds=social, **keys).table("people")["band"].to_list() == people["band"].to_list()
    with pytest.raises(InputError, match="unequal weights"):
        live(people, worlds=social | {"economy": {}}, **keys)
