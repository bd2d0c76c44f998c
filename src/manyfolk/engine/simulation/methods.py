"""Names the method behind each thing that a study's worlds record."""

import re
from collections.abc import Collection, Iterable, Mapping

from manyfolk.engine.settings.study import StudySettings
from manyfolk.minds.minds import initial_column
from manyfolk.people.conditions import words_in
from manyfolk.predictors.methods import ANCHORED, BASELINE, method_of, weakest_method
from manyfolk.store.tables import Table

_MIXED_TABLES = ("days", "months", "series", "treatments")
"""These tables hold what several worlds measure, so the names that a query uses decide."""


class WorldMethods:
    """The method of each measure, table and query. What is made of several things has the weakest of their methods."""

    def __init__(
        self,
        study: StudySettings,
        model: bool,
        names: Collection[str],
        openings: Mapping[str, str],
        tables: Collection[Table],
    ) -> None:
        """`names` are the worlds' states and measures. `openings` has the leading method of each topic's question."""
        self._study, self._model, self._anchored = study, model, study.all_worlds.anchored
        self._tables = tables
        self._names = {name.casefold(): name for name in names}
        self._topics = {
            column: method for topic, method in openings.items() for column in (topic, initial_column(topic))
        }
        self._unanchored = method_of(model=model, humans=False)

    def of_measure(self, name: str) -> str:
        """The method of a measure or a state of the worlds, a topic, or one of the study's `column` measures."""
        measure = self._study.measures.get(name)
        if measure and measure.column:
            read = [self._names[word] for word in words_in(measure.column) if word in self._names]
            return self._weakest(self._of_own(own) for own in read if own != name)
        return self._of_own(name)

    def of_table(self, table: str) -> str:
        """The method of a table that the worlds fill. In `days` and `months`, this is the column `method`."""
        return method_of(model=self._model, humans=table in self._study.all_worlds.anchored_tables)

    def of_query(self, sql: str) -> str | None:
        """The method of what a query reads of the worlds' tables, or None if it names none of them."""
        words = set(re.findall(r"\w+", sql.casefold()))
        simulated = {table.name for table in self._tables if table.per_replicate or table.simulated}
        found = [self.of_table(table) for table in words & simulated if table not in _MIXED_TABLES]
        if words.intersection(_MIXED_TABLES):
            named = [self.of_measure(self._names[word]) for word in words if word in self._names]
            found += named or ([] if found else [self._unanchored])
        return self._weakest(found) if found else None

    def in_simulation(self, method: str, measure: str) -> str | None:
        """A measure's method in a simulation by `method`. None if that would only repeat the leading simulation."""
        if method == self.of_table("days"):
            return self.of_measure(measure)
        if method == BASELINE:
            return method
        # A raw simulation differs from the leading one only in doing without the worlds' data on real people.
        without_topics = WorldMethods(self._study, self._model, self._names.values(), {}, self._tables)
        return method if without_topics.of_measure(measure) == ANCHORED else None

    def _of_own(self, name: str) -> str:
        if self._model and name in self._topics:
            return self._topics[name]
        return method_of(model=self._model, humans=name in self._anchored)

    def _weakest(self, methods: Iterable[str]) -> str:
        return weakest_method(methods, self._unanchored)
