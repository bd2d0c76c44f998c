"""Stores the results of the seeded studies of tests/pinned_studies.py in tests/pinned/, for review.

Usage: python tools/pin_results.py [STUDY]...
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from pinned_studies import STORE, STUDIES, figures_of, run_pinned


def pin(name: str) -> None:
    with TemporaryDirectory() as folder:
        os.environ["MANYFOLK_CACHE"] = os.environ["XDG_CONFIG_HOME"] = folder
        figures = figures_of(run_pinned(name, Path(folder)))
    rounded = figures.with_columns(pl.col("value").round_sig_figs(7).round(8), pl.col("tolerance").round_sig_figs(2))
    rounded.write_csv(STORE / f"{name}.csv")
    print(f"{name}: {figures.height} figures")


if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        pin(name)
