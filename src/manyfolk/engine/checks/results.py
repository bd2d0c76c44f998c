"""The checks that read what was lived: whom a treatment reached, whether people stayed themselves, and rewording."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from manyfolk.engine.living.stage import Stage
from manyfolk.methods.timeline import Step
from manyfolk.minds.wording import WORDINGS
from manyfolk.store.parts import Parts
from manyfolk.store.tables import TableWriter
from manyfolk.study.schema import StudySettings

_LEAST_CORRELATION, _LEAST_SPREAD, _LEAST_SURVIVING = 0.5, 0.5, 1 / 3


@dataclass(frozen=True)
class Check:
    test: str
    subject: str
    value: float | None
    against: float | None
    passed: bool | None
    """None if it could not be made."""
    detail: str


def reach(steps: Mapping[int, Step], treatments: pl.DataFrame) -> Iterator[Check]:
    for number, step in steps.items():
        shares = treatments.filter(step=number)["share"].to_numpy()
        detail = f"It reached {shares.mean():.1%} of people, and {shares.min():.1%} in the least of the replicates."
        yield Check("reach", step.summary, shares.mean(), 0, bool(shares.min() > 0), detail)


def identity(stage: Stage, history: Parts) -> Iterator[Check]:
    """In the first replicate, the first period against the last that is like it."""
    calendar, town = stage.calendar, stage.town
    whole = range(calendar.period_of(calendar.end))
    alike = [period for period in whole[1:] if not town or town.site.day_type(period) == town.site.day_type(0)]
    first, last = (history.read(calendar.table, period) for period in (0, max(alike, default=0)))
    for trait in [*stage.study.topics, *(world.trait for world in stage.built_in)]:
        if first is None or last is None or not alike or not first[trait].std():
            yield Check(
                "identity", trait, None, None, None, f"It needs two like {calendar.table}, on which people differ."
            )
            continue
        both = pl.DataFrame({"first": first[trait], "last": last[trait]}).fill_nan(None).drop_nulls()
        kept = np.nan_to_num(both.select(pl.corr("first", "last", method="spearman")).item())
        spread = float(np.std(both["last"].to_numpy()) / np.std(both["first"].to_numpy()))
        detail = f"From {calendar.unit} 0 to {alike[-1]}, people's ranks correlate {kept:.2f}, with {spread:.0%} of the spread."
        passed = bool(kept >= _LEAST_CORRELATION and spread >= _LEAST_SPREAD)
        yield Check("identity", trait, kept, _LEAST_CORRELATION, passed, detail)


def rewording(study: StudySettings, arm: str, tables: TableWriter) -> Iterator[Check]:
    """The effect on the study's first measure, in the replicates of each wording."""
    name = next(iter(study.measures), "")
    card = tables.so_far("validity").filter(measure=name).tail(1).select("measure", "method", "time")
    series = tables.so_far("series").join(card, card.columns, maintain_order="left")
    pairs = series.filter(arm=arm).join(series.filter(arm=study.arms[0]), ["replicate", "option"])
    if pairs["option"].n_unique() != 1 or pairs["replicate"].n_unique() < WORDINGS:
        yield Check(
            "rewording", name, None, None, None, "It needs two `replicates`, and a measure listed in `measures`."
        )
        return
    effects = pairs.group_by(pl.col("replicate") % WORDINGS).agg((pl.col("value") - pl.col("value_right")).mean())
    one, other = effects.sort("replicate")["value"]
    detail = f"The effect is {one:+.3g} in the first wording, and {other:+.3g} in the second."
    if one * other > 0 and min(one / other, other / one) >= _LEAST_SURVIVING:
        yield Check("rewording", name, other, one, True, detail)
    elif _is_noise(pairs):
        yield Check("rewording", name, other, one, None, f"{detail} Neither stands out from noise.")
    else:
        yield Check("rewording", name, other, one, False, detail)


def _is_noise(pairs: pl.DataFrame) -> bool:
    """Whether, in each wording, the replicates disagree on the effect's direction."""
    signs = (pl.col("value") - pl.col("value_right")).sign()
    agreed = pairs.group_by(pl.col("replicate") % WORDINGS).agg(agreed=signs.mean().abs() == 1)
    return not agreed["agreed"].any()
