"""Prints the figures of docs/explanation/town-accuracy.md: ordinary days against surveys.

Usage: python benchmarks/validation/town.py FOLDER [MAP]
"""

import sys
from pathlib import Path

import manyfolk


def days(folder, changes):
    changes |= {"start": "2023-09-15", "timeline": [{"live": "2 days"}], "worlds.town.compare": ["raw", "baseline"]}
    run = manyfolk.Study("town-day", changes).run(folder / "days")
    means = run.estimates.filter(subgroup="all", option="mean").select("measure", "time", "method", "estimate")
    for (time, measure), cards in run.validity.drop_nulls("mean_error").group_by(
        "time", "measure", maintain_order=True
    ):
        mean = dict(means.filter(time=time, measure=measure).select("method", "estimate").rows())
        ratio = dict(cards.select("method", "variance_ratio").rows())
        cells = [f"{mean[method]:.4g} / {ratio[method]:.2f}" for method in ("raw", "anchored", "baseline")]
        print(f"| {('Friday', 'Saturday')[time]} | {measure} | {mean['human']:.4g} | {' | '.join(cells)} |")


if __name__ == "__main__":
    folder, *osm = sys.argv[1:]
    days(Path(folder), {"worlds.town.map": Path(osm[0]).resolve()} if osm else {})
