"""Names the method behind each thing that a study's worlds record."""

import re
from collections.abc import Collection, Iterable, Mapping

from manyfolk.methods.lived import words_in
from manyfolk.minds.minds import at_first
from manyfolk.study.schema import StudySettings
from manyfolk.validity.methods import LEADING, method_of
from manyfolk.worlds.town.settings import FACTORS, MEASURES, STATES

_BY_DIARIES = {*MEASURES, *STATES} - set(FACTORS)
"""The town's measures and states whose level its diaries and travel survey set."""
_TOWN_TABLES = ("trips", "episodes", "jams")
_SOCIAL_TABLES = ("ties", "messages", "words", "moderation")
_OTHER_TABLES = (*_SOCIAL_TABLES, "memories", "minds", "plans", "states", "ledger", "interactions")
_MIXED_TABLES = ("days", "months", "series", "treatments")
"""These hold what several worlds measure, so the names that a query uses decide."""


class Methods:
    """Whatever is made of several things has the method of the one with the least human data behind it."""

    def __init__(self, study: StudySettings, model: bool, names: Collection[str], openings: Mapping[str, str]) -> None:
        """`names` are the worlds' states and measures. `openings` has the leading method of each topic's question."""
        self._study, self._model, self._town = study, model, bool(study.worlds and study.worlds.town)
        self._names = {name.casefold(): name for name in names}
        self._topics = {column: method for topic, method in openings.items() for column in (topic, at_first(topic))}
        self._unanchored = method_of(model=model, humans=False)

    def of_measure(self, name: str) -> str:
        """For a measure or a state of the worlds, a topic, or one of the study's `column` measures."""
        measure = self._study.measures.get(name)
        if measure and measure.column:
            read = [self._names[word] for word in words_in(measure.column) if word in self._names]
            return self._weakest(self._of_own(own) for own in read if own != name)
        return self._of_own(name)

    def of_table(self, table: str) -> str:
        """For a table of the lived histories. In `days` and `months`, this is the column `method`."""
        return method_of(model=self._model, humans=self._town and table in (*_TOWN_TABLES, "days"))

    def of_query(self, sql: str) -> str | None:
        """For what a query reads of the worlds' tables, or None if it names none of them."""
        words = set(re.findall(r"\w+", sql.casefold()))
        found = [self.of_table(table) for table in (*_TOWN_TABLES, *_OTHER_TABLES) if table in words]
        if words.intersection(_MIXED_TABLES):
            named = [self.of_measure(self._names[word]) for word in words if word in self._names]
            found += named or ([] if found else [self._unanchored])
        return self._weakest(found) if found else None

    def in_history(self, history: str, measure: str) -> str | None:
        """For a measure in a history of this method. None if a compared history would only repeat the lived one."""
        if history == self.of_table("days"):
            return self.of_measure(measure)
        if history == "baseline":
            return history
        # The town's raw history differs from the lived one only in having no diaries.
        by_diaries = Methods(self._study, self._model, self._names.values(), {}).of_measure(measure) == "anchored"
        return history if by_diaries else None

    def _of_own(self, name: str) -> str:
        if self._model and name in self._topics:
            return self._topics[name]
        return method_of(model=self._model, humans=self._town and name in _BY_DIARIES)

    def _weakest(self, methods: Iterable[str]) -> str:
        return max(methods, key=LEADING.index, default=self._unanchored)
