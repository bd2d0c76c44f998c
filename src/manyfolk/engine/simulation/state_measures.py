"""The study's `column` measures: SQL expressions on each person, taken as a period ends."""

import numpy as np
import polars as pl

from manyfolk.core.errors import InputError, Key
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.simulation.life import Life
from manyfolk.minds.columns import Columns
from manyfolk.people.conditions import evaluate


class StateMeasures:
    """Evaluates the `column` measures. Making one tries each on a life that has only begun."""

    def __init__(self, study: StudySettings, begun: Life) -> None:
        self._expressions = {name: measure.column for name, measure in study.measures.items() if measure.column}
        self.take(begun, dict.fromkeys(study.all_worlds.person_measures, np.zeros(begun.size, np.float32)))

    def take(self, life: Life, measured: Columns) -> Columns:
        """Evaluates each expression. Where a state and a measure of the period share a name, the measure is meant."""
        if not self._expressions:
            return {}
        table = life.state_table().with_columns(pl.Series(name, own).fill_nan(None) for name, own in measured.items())
        return {name: _numbers(table, sql, ("measures", name, "column")) for name, sql in self._expressions.items()}


def _numbers(table: pl.DataFrame, expression: str, key: Key) -> np.ndarray:
    values = evaluate(table, expression, key)
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        raise InputError("This must give a number, or true or false, for each person, such as fear > 0.5.", key)
    numbers = values.cast(pl.Float32).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.float32(np.nan))
