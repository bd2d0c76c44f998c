"""The checks that read the simulation's output: a treatment's reach, people's stability, and rewording."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import stdtrit

from manyfolk.core.arrays import Floats, Ints
from manyfolk.core.calendar import Calendar
from manyfolk.engine.settings.steps import Step
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.setup import WorldSetup
from manyfolk.stats.replicates import WORDINGS
from manyfolk.store.parts import Parts
from manyfolk.store.tables import TableWriter

_LEAST_CORRELATION, _LEAST_SPREAD, _LEAST_SURVIVING = 0.5, 0.5, 1 / 3


@dataclass(frozen=True)
class Check:
    """One row of the table `checks`, without its arm."""

    test: str
    subject: str
    value: float | None
    against: float | None
    passed: bool | None
    """None if the check could not be made."""
    detail: str


def reach(steps: Mapping[int, Step], treatments: pl.DataFrame) -> Iterator[Check]:
    """Checks that each of an arm's own steps reached somebody in every replicate."""
    for number, step in steps.items():
        shares = treatments.filter(step=number)["share"].to_numpy()
        detail = f"It reached {shares.mean():.1%} of people, and {shares.min():.1%} in the least of the replicates."
        yield Check("reach", step.summary, shares.mean(), 0, bool(shares.min() > 0), detail)


def identity(setup: WorldSetup, parts: Parts) -> Iterator[Check]:
    """Checks that people keep their ranks: in attitudes from first to last, and in habits between the run's halves."""
    calendar, worlds = setup.calendar, setup.feature_worlds
    whole = range(calendar.period_of(calendar.end))
    kinds = [tuple(world.kind_of_period(period) for world in worlds) for period in whole]
    alike = [period for period in whole if kinds[period] == max(kinds, key=kinds.count)]
    half = len(alike) // 2
    spans: dict[str, tuple[Sequence[int], ...]] = dict.fromkeys(
        setup.study.topics, (whole[1:] and whole[:1], whole[-1:])
    )
    spans |= {world.trait: (alike[:half], alike[half:]) for world in worlds}
    for trait, both in spans.items():
        early, late = (_mean_over(parts, calendar, span, trait) for span in both)
        if not early.std():
            detail = f"It needs two like {calendar.table}, on which people differ."
            yield Check("identity", trait, None, None, None, detail)
            continue
        kept, spread = 0.0, late.std() / early.std()
        if spread:
            kept = pl.select(pl.corr(pl.lit(early), pl.lit(late), method="spearman")).item()
        detail = f"From early to late, people's ranks correlate {kept:.2f}, and their spread ends at {spread:.0%}."
        passed = bool(kept >= _LEAST_CORRELATION and spread >= _LEAST_SPREAD)
        yield Check("identity", trait, kept, _LEAST_CORRELATION, passed, detail)


def _mean_over(parts: Parts, calendar: Calendar, periods: Sequence[int], trait: str) -> Floats:
    frames = parts.frames(calendar.table, pl.col(calendar.unit).is_in(list(periods)))
    sums = sum((np.bincount(rows["person"], rows[trait]) for rows in frames if rows.height), np.zeros(1))
    return sums / max(len(periods), 1)


def rewording(study: StudySettings, arm: str, tables: TableWriter) -> Iterator[Check]:
    """Checks that the effect on the study's first measure is alike in the replicates of each wording."""
    name = next(iter(study.measures), "")
    card = tables.so_far("validity").filter(measure=name).tail(1).select("measure", "method", "time")
    series = tables.so_far("series").join(card, card.columns, maintain_order="left")
    pairs = series.filter(arm=arm).join(
        series.filter(arm=study.arms[0]), ["replicate", "option"], maintain_order="left"
    )
    texts = [step for step in study.steps if step.text and arm in step.arms]
    if pairs["option"].n_unique() != 1 or pairs.height < 2 * WORDINGS:
        yield Check("rewording", name, None, None, None, "It needs four `replicates`, and a measure in `measures`.")
    elif texts and not any(step.paraphrase for step in texts):
        yield Check("rewording", name, None, None, None, "Give the arm's texts a `paraphrase`.")
    else:
        effects, wording = (pairs["value"] - pairs["value_right"]).to_numpy(), pairs["replicate"].to_numpy() % WORDINGS
        (one, other), passed = survives(effects, wording)
        detail = f"The effect is {one:+.3g} in the first wording, and {other:+.3g} in the second."
        if passed is None:
            detail += " Neither stands out from noise."
        yield Check("rewording", name, other, one, passed, detail)


def survives(effects: Floats, wording: Ints) -> tuple[Floats, bool | None]:
    """Each wording's mean effect, and whether they agree. With no effect, chance gives a verdict one time in twenty."""
    counts, freedom = np.bincount(wording), len(effects) - WORDINGS
    means = np.bincount(wording, effects) / counts
    errors = np.sqrt(np.square(effects - means[wording]).sum() / freedom / counts)
    if (np.abs(means) <= stdtrit(freedom, 1 - 0.025 / WORDINGS) * errors + 1e-9).all():
        return means, None
    return means, bool(means.prod() > 0 and np.abs(means).min() >= _LEAST_SURVIVING * np.abs(means).max())
