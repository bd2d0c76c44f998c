"""Prints the figures of docs/explanation/town-accuracy.md: ordinary days against surveys, and responses to texts.

Usage: python benchmarks/validation/town.py FOLDER [days|texts] [MAP]

The appraisal's wording was chosen on other texts than these.
"""

import sys
from pathlib import Path

import polars as pl

import manyfolk

TEXTS = {
    "tornado": "Tornadoes are tearing through the county and will reach us within hours.",
    "bees": "Swarms of killer bees are attacking anyone who steps outside.",
    "lines": "Live power lines are down all over the neighborhood. Touching one can kill.",
    "budget": "The council will discuss next year's budget on Monday.",
    "novel": "A new novel about a volcanic eruption has topped the bestseller list.",
    "team": "The Tornadoes won last night's basketball game.",
    "leave": "Leave now: a wildfire is about to reach the town.",
    "shelter": "Shelter in place: a wildfire is sending toxic smoke over the town.",
}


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


def texts(folder, changes):
    timeline = [{"tell": text, "arms": [arm]} for arm, text in TEXTS.items()]
    changes |= {"arms": ["control", *TEXTS], "timeline": [*timeline, {"live": "1 day"}], "people.size": 5000}
    run = manyfolk.Study("town-day", changes).run(folder / "texts")
    usual = run.estimates.filter(subgroup="all", measure="trips", arm="control", method="anchored")["estimate"].item()
    for arm, text in TEXTS.items():
        trips, home, left = (
            run.effects.filter(pl.col("measure") == name, subgroup="all", arm=arm)
            .select("estimate", "low", "high")
            .row(0)
            for name in ("trips", "at_home", "leave")
        )
        change = "{:+.0%} ({:+.0%} to {:+.0%})".format(*(end / usual for end in trips))
        print(f"| {text} | {change} | {home[0]:+.0f} | {left[0]:.0%} |")


if __name__ == "__main__":
    folder, part, *osm = sys.argv[1:]
    {"days": days, "texts": texts}[part](Path(folder), {"worlds.town.map": Path(osm[0]).resolve()} if osm else {})
