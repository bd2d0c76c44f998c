"""The state-wise test, on a small electorate."""

import numpy as np
import polars as pl
import pytest
from toy_ppe import question, respondents, write

from manyfolk import RunStopped
from manyfolk.cli.ppe_tables import show_results
from manyfolk.core.progress import Progress
from manyfolk.evaluation.ppe import benchmark
from manyfolk.evaluation.ppe.states import state_scores, state_study
from manyfolk.features.election.presidential import official
from manyfolk.predictors.backends.meter import Spend

SMALL = ["people.size=5000", "people.describe=[party]", "groups=[]"]


def by_party(prompt, options):
    """Democrats always vote for Biden, and so do two in three of the rest."""
    biden = 0.99 if "Democrat," in prompt or "Democrat." in prompt else 0.67
    weights = np.array([biden if "Biden" in option else 1 - biden if "Trump" in option else 0.01 for option in options])
    return (weights / weights.sum()).tolist()


def test_miscalled_states_count_and_the_paper_stands_beside(server, tmp_path, monkeypatch, capsys):
    server.probabilities = by_party
    monkeypatch.setattr(benchmark, "state_study", lambda year, given: state_study(year, [*given, *SMALL]))
    files = write(tmp_path, [question("V201001")], respondents(100, ["V201001"]))
    test = benchmark.Benchmark(*files, [f"model={{server: {server.url}, name: toy}}"])
    results = test.run(Progress())
    rows = results.states.rows_by_key(["method", "profiles"], named=True, unique=True)
    assert set(rows) == {("raw", "random"), ("raw", "matched"), ("anchored", "matched"), ("baseline", "matched")}

    # Biden carried 25 states and DC, and 10 of the battlegrounds.
    random = rows["raw", "random"]
    assert (random["called"], random["regions"], random["battlegrounds_called"]) == (26, 51, 10)
    votes = official(2020).states.votes
    actual = votes[:, 0] / votes[:, :2].sum(axis=1)
    assert np.abs(0.67 - actual).mean() < random["share_error"] < np.abs(0.9 - actual).mean()
    assert rows["baseline", "matched"]["share_error"] < 0.03

    show_results(test, results)
    shown = capsys.readouterr().out
    assert "0.922 (47/51)" in shown
    assert "0.510 (26/51)" in shown


def test_the_budget_covers_both_tests(server):
    election = state_study(2020, [f"model={{server: {server.url}, name: toy}}", "budget.prompts=5000", *SMALL])
    with pytest.raises(RunStopped, match="cap of 3 prompts"):
        state_scores(election, Spend(prompts=4997), Progress())


def test_no_model_leaves_the_baseline_and_no_example_leaves_nothing():
    scores = state_scores(state_study(2020, ["model=none", *SMALL]), Spend(), Progress())
    assert scores.select("method", "regions").equals(pl.DataFrame({"method": ["baseline"], "regions": [51]}))
    assert state_study(2012, []) is None
    assert state_study(None, []) is None
