"""The state-wise test: the example election of the questions' year, scored as the paper scores it."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.progress import Progress
from manyfolk.engine.run import run_study
from manyfolk.evaluation.ppe.voters import MATCHED, RANDOM
from manyfolk.features.election.presidential import BATTLEGROUNDS, STATES
from manyfolk.features.election.result_scores import share_errors
from manyfolk.features.election.settings import DEMOCRATIC, REPUBLICAN, VOTE
from manyfolk.predictors.backends.meter import Spend
from manyfolk.predictors.methods import CORRECTED, RAW
from manyfolk.study.study import CheckedStudy, example_files

_KEPT = ("regions", "called", "share_error", "battlegrounds", "battlegrounds_called", "battleground_error")


def state_study(year: int | None, assignments: Sequence[str]) -> CheckedStudy | None:
    """The example study of that year's election, or None if there is none."""
    name = f"election-{year}"
    return CheckedStudy.load(name, assignments=assignments) if name in example_files() else None


def state_scores(election: CheckedStudy, spent: Spend, progress: Progress) -> pl.DataFrame:
    """Runs the election, and gives its scores for each method and kind of profile.

    What was `spent` before counts against the budget.
    """
    study = election.settings.model_copy(update={"budget": election.settings.budget.after(spent)})
    with TemporaryDirectory() as scratch, election.locating():
        run = run_study(study, Path(scratch), progress, lambda folder: None)
        rows = run.table("scores").select("method", *_KEPT, profiles=pl.lit(MATCHED)).to_dicts()
        votes = run.table("estimates", pl.col("measure") == VOTE)
    unaided = [method for method in (RAW, CORRECTED) if method in votes["method"]]
    rows = [*({"method": method, "profiles": RANDOM, **_unmatched(votes, method)} for method in unaided), *rows]
    return pl.DataFrame(rows).select("method", "profiles", *_KEPT)


def _unmatched(votes: pl.DataFrame, method: str) -> dict[str, Any]:
    """The scores with each state's voters drawn at random from the whole country, so that all get its result."""

    def two_party(method: str, subgroups: Sequence[str]) -> Floats:
        shares = votes.filter(method=method).rows_by_key(["subgroup", "option"], named=True, unique=True)
        return np.array([[shares[at, party]["estimate"] for party in (DEMOCRATIC, REPUBLICAN)] for at in subgroups])

    actual = two_party("human", [f"state={state}" for state in STATES])
    everywhere = two_party(method, ["all"])
    errors = share_errors(everywhere, actual, (0, 1))
    called = actual.argmax(axis=1) == everywhere.argmax()
    close = np.isin(STATES, BATTLEGROUNDS)
    found = (len(STATES), called.sum(), errors.mean(), close.sum(), called[close].sum(), errors[close].mean())
    return dict(zip(_KEPT, found, strict=True))
