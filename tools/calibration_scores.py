"""Scores a calibration source by source, beside an even split, the scale's form alone and samples of real humans."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from question_bank import Row, polarisation, positions_in, respondents

from manyfolk.core.arrays import Floats
from manyfolk.core.randomness import generator
from manyfolk.predictors.calibrated.fitting import Fitter
from manyfolk.predictors.calibrated.forecast import Forecast
from manyfolk.predictors.calibrated.known import KnownQuestion
from manyfolk.predictors.calibrated.scoring import covered, gap_score, total_variation
from manyfolk.stats.uncertain import Uncertain

GAPS = {
    "party": ("Democrat", "Republican"),
    "age": (("18-29", "18-34"), ("65+", "60+", "70+")),
    "gender": ("Woman", "Man"),
    "race": ("Black", "White"),
    "education": (("College graduate", "College graduate or more"), "High school or less"),
}
"""The two groups whose gap is scored. A tuple has the names that different surveys give a group."""
HUMANS = (5, 10, 25)
FEWEST_IN_A_SUBGROUP = 100
ALL = "all"


def print_scores(folder: Path, fitter: Fitter, rows: Mapping[int, Row]) -> None:
    """`rows` has the bank's row for each real question, by its place among the examples."""
    examples, forecasts = fitter.examples, fitter.held_out
    blind = replace(examples, views=[np.zeros((len(own), own.shape[1], 1), np.float32) for own in examples.views])
    by_form = Fitter(blind, fitter.reads).held_out
    subgroups = {place: _subgroups(folder, rows[place], own) for place, own in forecasts.items()}
    sources = defaultdict(list)
    for place in forecasts:
        sources[examples.questions[place].source].append(place)
    sources[ALL] = list(forecasts)

    humans = " | ".join(f"{size} humans" for size in HUMANS)
    print(
        f"| Held out | Questions | Even split | Form alone | Corrected | Removed | {humans} | Coverage | In subgroups |"
    )
    for source, places in sources.items():
        questions = [examples.questions[place] for place in places]
        even = total_variation([np.full(len(own.shares), 1 / len(own.shares)) for own in questions], questions)
        form, ours = (
            total_variation([own[place].shares for place in places], questions) for own in (by_form, forecasts)
        )
        sampled = " | ".join(f"{_sampled(questions, size) * 100:.1f}" for size in HUMANS)
        overall = np.mean([covered(forecasts[place], examples.questions[place]).mean() for place in places])
        within = np.nanmean([subgroups[place][1] for place in places])
        errors = f"{even * 100:.1f} | {form * 100:.1f} | {ours * 100:.1f} | {1 - ours / even:.1%}"
        print(f"| {source} | {len(places):,} | {errors} | {sampled} | {overall:.1%} | {within:.1%} |")

    print(f"\n| Held out | {' | '.join(GAPS)} |")
    for source, places in sources.items():
        gaps = [[subgroups[place][0][name] for place in places if name in subgroups[place][0]] for name in GAPS]
        scores = [gap_score(*zip(*own, strict=True)) if own else None for own in gaps]
        cells = [f"{own.correlation:.2f} ({own.slope:.2f})" if own else "–" for own in scores]
        print(f"| {source} | {' | '.join(cells)} |")


def _sampled(questions: Sequence[KnownQuestion], size: int) -> float:
    stream = generator("humans", size)
    return float(
        np.mean(
            [
                total_variation([stream.multinomial(size, own.shares) / size for own in questions], questions)
                for _ in range(20)
            ]
        )
    )


def _subgroups(folder: Path, row: Row, forecast: Forecast) -> tuple[dict[str, tuple[Floats, Floats]], float]:
    """Each attribute's predicted and real gap, and the share of the subgroups' real shares inside their intervals.

    The survey's respondents are simulated, as a user's file of people would be, with the polarisation of its year.
    """
    if "micro" not in row:
        return {}, np.nan
    people, placed = respondents(folder, row["micro"]), positions_in(folder, row["micro"])
    forecast = replace(forecast, covariances=forecast.covariances * polarisation(folder, row["year"])[:, None])
    model = forecast.among(~np.isnan(placed).all(axis=0))
    scores = model.scores(placed)
    labels = [(name, level) for name, levels in row["groups"].items() for level in levels]
    members = np.array([np.ones(people.height), *((people[name] == level).fill_null(False) for name, level in labels)])
    members = members * people[row.get("weight_column", "weight")].fill_null(0).to_numpy()
    members /= members.sum(axis=1, keepdims=True)
    shares = members @ model.probabilities(scores)
    ends = Uncertain(shares, model.errors(shares, members @ scores)).interval_within(np.zeros(1), np.ones(1))
    real = np.array([row["shares"], *(row["groups"][name][level]["shares"] for name, level in labels)])
    large = np.array([False, *(row["groups"][name][level]["n"] >= FEWEST_IN_A_SUBGROUP for name, level in labels)])
    inside = ((ends[0] <= real) & (real <= ends[1]))[large]

    gaps = {}
    for name, sides in GAPS.items():
        found = [
            [1 + labels.index((name, level)) for level in np.atleast_1d(side) if (name, level) in labels]
            for side in sides
        ]
        if all(found):
            (one,), (other,) = found
            gaps[name] = (shares[one] - shares[other], real[one] - real[other])
    return gaps, inside.mean() if inside.size else np.nan
