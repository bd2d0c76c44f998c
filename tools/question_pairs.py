"""Fits how the answers to two questions correlate, on every pair that the same respondents answered."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from question_bank import Row, respondents

from manyfolk.core.arrays import Floats
from manyfolk.predictors.calibrated.fitting import Fitter
from manyfolk.predictors.calibrated.relatedness import Meaning, Relatedness, pair_terms

FEWEST_RESPONDENTS = 300
RELATED = 0.3
"""The real correlation from which two questions count as related."""


def fit_relatedness(folder: Path, fitter: Fitter, rows: Mapping[int, Row]) -> Relatedness:
    """Fits on all sources alike, and prints how each does under a fit to the others."""
    unfitted = Relatedness(fitter.design.scales, np.zeros(0), np.zeros(1))
    by_file = defaultdict(list)
    for place, row in rows.items():
        if "micro" in row and (row["ordered"] or len(row["options"]) == 2):
            by_file[row["micro"]].append(place)
    by_source = defaultdict(list)
    for name, places in by_file.items():
        meanings = [Meaning(unfitted, fitter.examples.views[place], fitter.held_out[place]) for place in places]
        directions = [own.direction(np.arange(len(own.views), dtype=float)) for own in meanings]
        views, axes = (np.array([own[part].ravel() for own in directions]) for part in (0, 1))
        terms = pair_terms(views @ views.T / len(unfitted.scales), axes @ axes.T)
        real = _correlations(respondents(folder, name).select(rows[place]["id"] for place in places).to_numpy())
        pairs = np.triu(~np.isnan(real), 1)
        by_source[fitter.examples.questions[places[0]].source].append(np.column_stack([terms[pairs], real[pairs]]))
    pooled = {source: np.vstack(parts) for source, parts in sorted(by_source.items())}

    def weights(without: str | None) -> Floats:
        table = np.vstack([own / np.sqrt(len(own)) for source, own in pooled.items() if source != without])
        return np.linalg.lstsq(table[:, :-1], table[:, -1])[0]

    print("\n| Held out | Pairs | Correlation | Slope | Related pairs: real, predicted, right sign |")
    errors = []
    for source, own in pooled.items():
        ours, real = own[:, :-1] @ weights(source), own[:, -1]
        errors.append(np.mean((ours - real) ** 2))
        related = np.abs(real) >= RELATED
        signed = (ours * np.sign(real))[related]
        sizes = f"{np.abs(real[related]).mean():.2f}, {signed.mean():.2f}, {np.mean(signed > 0):.0%}"
        fit = f"{np.corrcoef(ours, real)[0, 1]:.2f} | {ours @ real / (ours @ ours):.2f}"
        print(f"| {source} | {len(own):,} | {fit} | {sizes} |")
    return Relatedness(unfitted.scales, weights(None), np.sqrt([np.mean(errors)]))


def _correlations(answers: Floats) -> Floats:
    """[question, question]: correlations among those who answered both, or NaN where too few did."""
    given, answers = ~np.isnan(answers.astype(float)) * 1.0, np.nan_to_num(answers.astype(float))
    counts = (given.T @ given).clip(1)
    means = answers.T @ given / counts
    variances = np.square(answers).T @ given / counts - means**2
    found = (answers.T @ answers / counts - means * means.T) / np.sqrt((variances * variances.T).clip(1e-12))
    return np.where(counts >= FEWEST_RESPONDENTS, found, np.nan)
