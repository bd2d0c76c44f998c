"""Scores effects on the immigration conjoint of Hainmueller and Hopkins (2015), or on messages with opposites.

Usage: python benchmarks/validation/effects.py [DATA_FOLDER OUT_FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import manyfolk
from manyfolk.core.progress import Progress
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.calibrated.finding import shipped_calibration
from manyfolk.predictors.effects.sizing import EffectSizer
from manyfolk.predictors.effects.stimulus import Stimulus
from manyfolk.predictors.gateway import TextGateway

TOLD = {
    "Gender": "sex",
    "Education": "schooling",
    "LanguageSkills": "language",
    "CountryOfOrigin": "country",
    "Job": "job",
    "JobExperience": "experience",
    "JobPlans": "plans",
    "ReasonForApplication": "reason",
    "PriorEntry": "earlier visits",
}
OPPOSITES = {
    "Would you vote for Mayor Reyes?": (
        "Mayor Reyes took bribes from a builder.",
        "Mayor Reyes refused a builder's bribe.",
    ),
    "Should the minimum wage rise?": (
        "A higher minimum wage would cost jobs.",
        "A higher minimum wage would create jobs.",
    ),
    "Would you get the new vaccine?": ("The new vaccine is not safe.", "The new vaccine is safe."),
    "Should the city build a stadium?": ("Stadiums lose money for cities.", "Stadiums make money for cities."),
    "Should the police get more money?": ("More police do not reduce crime.", "More police reduce crime."),
    "Would you buy an electric car?": ("Electric cars cost more to run.", "Electric cars cost less to run."),
    "Should we admit more immigrants?": ("Immigrants commit more crime.", "Immigrants commit less crime."),
    "Should school start later?": ("Most parents oppose a later start.", "Most parents support a later start."),
    "Should tariffs go up?": ("Tariffs have hurt American workers.", "Tariffs have helped American workers."),
    "Do you trust your bank?": ("Your bank lost its customers' data.", "Your bank has never lost a customer's data."),
}


def conjoint(data, out):
    real = pl.read_csv(data / "experiments" / "immigration_amce.csv")
    profiles = [
        f"Immigrant {name}. " + "; ".join(f"{told}: {{{factor}.{place}}}" for factor, told in TOLD.items())
        for place, name in ((1, "A"), (2, "B"))
    ]
    question = {"text": ". ".join([*profiles, "Which would you admit to the United States?"])}
    question["options"] = ["Immigrant A", "Immigrant B"]
    factors = {name: real.filter(attribute=name)["level"].to_list() for name in TOLD}
    run = manyfolk.Study({"people": {"size": 50_000}, "factors": factors, "questions": {"admit": question}}).run(out)
    found = run.table("factors").filter(method="corrected").unique(["factor", "level"], keep="first")
    both = real.filter(~pl.col("baseline")).join(found, left_on=["attribute", "level"], right_on=["factor", "level"])
    truth, own, low, high = both.select("amce", "amce_right", "amce_low", "amce_high").to_numpy().T
    print(f"{len(own)} effects: r {np.corrcoef(truth, own)[0, 1]:.2f}, slope {truth @ own / (own @ own):.2f}")
    errors = [np.sqrt(np.mean((truth - each) ** 2)) for each in (own, 0)]
    print(
        "error {:.3f} against {:.3f} for none,".format(*errors),
        f"coverage {np.mean((low <= truth) & (truth <= high)):.0%}",
    )


def opposites():
    calibration, gateway = shipped_calibration(), TextGateway.open(DEFAULT_MODEL, Meter(), (), Progress(), Progress())
    sizer = EffectSizer(calibration.effect_reader, calibration.about.effects)
    for asked, texts in OPPOSITES.items():
        effects = sizer.effects(
            gateway, [Stimulus.of(text, asked, ("No", "Yes"), (0, 1)) for text in texts], "opposites"
        )
        print(asked, *(f"{own.size:+.3f} (error {own.error:.3f})" for own in effects), flush=True)


if __name__ == "__main__":
    conjoint(*map(Path, sys.argv[1:])) if sys.argv[1:] else opposites()
