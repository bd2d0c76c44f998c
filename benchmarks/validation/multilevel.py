"""Compares manyfolk's multilevel regression with lme4's glmer, both learning their variances from the data.

Usage: python benchmarks/validation/multilevel.py [--samples 10]

It needs `Rscript` on the PATH, with the package lme4. Each sample has simulated yes-or-no answers with three crossed
random intercepts. glmer has no prior on the variances, so manyfolk is fitted both with its prior and without. The
script prints the table that docs/explanation/estimation.md draws on.
"""

import argparse
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import polars as pl
from scipy.special import expit

from manyfolk.core.randomness import generator
from manyfolk.people.attributes import Attribute
from manyfolk.stats import multilevel
from manyfolk.stats.contrasts import Contrasts
from manyfolk.stats.regression import NormalPrior, Regression
from manyfolk.stats.terms import Terms

SIZES = (200, 2_000, 20_000)
# Each attribute's number of levels, and the true standard deviation of their effects in log odds.
LEVELS = {"a": 5, "b": 12, "c": 50}
DEVIATIONS = (0.8, 0.5, 0.25)
INTERCEPT = -0.4

# It prints the intercept, the standard deviations and then each attribute's effects, a line for each.
GLMER = """
cells <- read.csv(commandArgs(TRUE)[1])
fit <- lme4::glmer(cbind(yes, no) ~ (1 | a) + (1 | b) + (1 | c), cells, binomial)
cat(lme4::fixef(fit), "\n")
cat(sqrt(unlist(lme4::VarCorr(fit))[c("a", "b", "c")]), "\n")
for (name in c("a", "b", "c")) cat(lme4::ranef(fit)[[name]][, 1], "\n")
"""


@dataclass(frozen=True)
class Model:
    """A true or fitted model, in log odds."""

    intercept: float
    deviations: np.ndarray
    effects: list[np.ndarray]
    """Each attribute's effects, by level."""

    def probabilities(self, humans):
        return expit(self.intercept + sum(own[humans[name]] for name, own in zip(LEVELS, self.effects, strict=True)))

    def centred_effects(self):
        """All the effects less their attribute's mean, which the data cannot tell from the intercept."""
        return np.concatenate([own - own.mean() for own in self.effects])


def simulate(size, number):
    stream = generator("multilevel", size, number)
    effects = [stream.normal(0, spread, count) for count, spread in zip(LEVELS.values(), DEVIATIONS, strict=True)]
    truth = Model(INTERCEPT, np.array(DEVIATIONS), effects)
    humans = pl.DataFrame({name: stream.permutation(np.arange(size) % count) for name, count in LEVELS.items()})
    return truth, humans.with_columns(yes=stream.random(size) < truth.probabilities(humans))


def fit_manyfolk(humans):
    size, yes = humans.height, humans["yes"].to_numpy()
    attributes = [Attribute(name, tuple(map(str, range(count)))) for name, count in LEVELS.items()]
    table = humans.select(*LEVELS).cast(pl.String)
    terms = Terms(attributes, table, np.ones(size), messages=0)
    regression = Regression(
        levels=terms.levels(table),
        heard=np.zeros((size, 0), bool),
        features=np.zeros((size, 1, 1)),
        answers=np.column_stack([yes, ~yes]).astype(float),
        weights=np.ones(size),
        contrasts=Contrasts.of(2, ordered=False),
    )
    fit = regression.refit(None, terms.main, [NormalPrior(0, 0)])
    intercept, *columns, _ = np.split(fit.mean[0], np.cumsum([1, *LEVELS.values()]))
    by_attribute = terms.main[1:]
    # The first two variance factors belong to the fixed priors and to messages.
    deviations = np.sqrt(fit.posterior.scales[2:]) * [term.spreads[0] for term in by_attribute]
    return Model(intercept[0], deviations, [term.basis @ own for term, own in zip(by_attribute, columns, strict=True)])


def fit_glmer(humans):
    cells = humans.group_by(*LEVELS).agg(yes=pl.col("yes").sum(), no=(~pl.col("yes")).sum()).sort(*LEVELS)
    with TemporaryDirectory() as folder:
        script, data = Path(folder, "fit.R"), Path(folder, "cells.csv")
        script.write_text(GLMER, "utf-8")
        cells.write_csv(data)
        printed = subprocess.run(["Rscript", script, data], stdout=subprocess.PIPE, text=True, check=True).stdout
    intercept, deviations, *effects = (np.array(line.split(), float) for line in printed.splitlines())
    return Model(intercept[0], deviations, effects)


def compare(size, number):
    """Yields a row for each way of fitting one sample."""
    truth, humans = simulate(size, number)
    glmer = fit_glmer(humans)
    fits = {"glmer": glmer, "manyfolk": fit_manyfolk(humans)}
    with patch.object(multilevel, "PRIOR_STRENGTH", 1e-3):
        fits["manyfolk, no prior"] = fit_manyfolk(humans)
    for name, fit in fits.items():
        probabilities = fit.probabilities(humans)
        yield {
            "humans": size,
            "fit": name,
            **{f"sd {own}": float(deviation) for own, deviation in zip(LEVELS, fit.deviations, strict=True)},
            "sd gap": np.abs(fit.deviations - glmer.deviations).mean(),
            "effect gap": np.abs(fit.centred_effects() - glmer.centred_effects()).mean(),
            "probability gap": 100 * np.abs(probabilities - glmer.probabilities(humans)).mean(),
            "probability error": 100 * np.abs(probabilities - truth.probabilities(humans)).mean(),
        }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--samples", type=int, default=10)
    samples = parser.parse_args().samples
    if not shutil.which("Rscript"):
        parser.error("Rscript is not on the PATH. Install R and its package lme4.")
    rows = pl.DataFrame([row for size in SIZES for number in range(samples) for row in compare(size, number)])
    means = rows.group_by("humans", "fit", maintain_order=True).mean()
    print(f"The true standard deviations are {DEVIATIONS}. Gaps are from glmer, and errors are from the truth.")
    print("Both are mean absolute differences, in log odds or, for probabilities, in points.\n")
    print(f"| {' | '.join(means.columns)} |\n|--:|---" + "|--:" * (means.width - 2) + "|")
    for size, name, *figures in means.rows():
        print(f"| {size:,} | {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")


if __name__ == "__main__":
    main()
