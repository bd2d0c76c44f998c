"""Takes a study through its timeline, and records every table."""

from itertools import chain

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.progress import Progress
from manyfolk.engine.asked import Asked
from manyfolk.engine.checks.checks import record_checks
from manyfolk.engine.cluster.joining import Cluster
from manyfolk.engine.election.election import Election
from manyfolk.engine.living.living import Living
from manyfolk.engine.measures.averages import SERIES_REDRAWS
from manyfolk.engine.measures.cards import record_card
from manyfolk.engine.measures.queries import query_estimates
from manyfolk.engine.measures.scales import Scale
from manyfolk.engine.plan import Plan
from manyfolk.engine.surveys.answers import Answers
from manyfolk.engine.surveys.cards import Card, validity_rows
from manyfolk.engine.surveys.free_text import record_texts
from manyfolk.engine.surveys.survey import Survey
from manyfolk.methods.election.settings import VOTE
from manyfolk.methods.script import Asking, History
from manyfolk.minds.minds import Thinking
from manyfolk.minds.topics import attitudes_behind
from manyfolk.store.parts import Parts
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import TableWriter
from manyfolk.validity.methods import leading_method
from manyfolk.worlds.life import Course


class Timeline:
    def __init__(
        self, plan: Plan, thinking: Thinking | None, folder: RunFolder, tables: TableWriter, cluster: Cluster | None
    ) -> None:
        self._plan, self._thinking, self._folder, self._tables = plan, thinking, folder, tables
        self._gateway, self._cluster = thinking.gateway if thinking else None, cluster
        self._living = Living(plan, thinking, folder) if plan.stage else None
        self._scales = {name: Scale(plan, name, own) for name, own in plan.study.measures.items() if own.scale}
        self._history: History = {}
        self._answers = Answers(plan, self._history, tables)
        self._cards: list[Card] = []
        self._openings: dict[str, Survey] = {}

    def follow(self, progress: Progress) -> None:
        """Only opening answers change a world, so all its time passes before people are asked, as they were."""
        plan, living, tables = self._plan, self._living, self._tables
        tables.add("people", plan.population.table)
        if plan.population.fit is not None:
            tables.add("margins", plan.population.fit)
        for asking in [asking for asking in plan.script.askings if asking.opening]:
            self._ask(asking, progress)
        if not (journal := Parts(self._folder.checkpoints / "asked")).recover():
            progress.say("The checkpoint of what the model was asked is damaged. Every history starts over.")
            self._folder.drop_checkpoints()
        asked = Asked(self._thinking, journal) if self._thinking else None
        if living:
            living.live(self._attitudes, asked, self._cluster, progress)
            living.record(self._history, self._answers.methods, tables)
        for asking in [asking for asking in plan.script.askings if not asking.opening]:
            self._ask(asking, progress)
        tables.add_rows("validity", validity_rows(plan, self._cards, self._answers))
        self._measure(progress)
        if living:
            record_checks(plan, living, self._thinking, tables)
        if asked:
            asked.record(tables)

    def _ask(self, asking: Asking, progress: Progress) -> None:
        plan, gateway, history, tables = self._plan, self._gateway, self._history, self._tables
        if asking.on_ballot and asking.name == VOTE:
            election = Election(plan, gateway)
            election.record(self._answers, tables)
            self._folder.update(election=election.about())
        for item in () if asking.on_ballot else asking.items:
            survey = Survey(plan, gateway, asking, item, history, progress)
            survey.record(self._answers, tables)
            self._cards += survey.cards()
            for scale in self._scales.values():
                scale.take(survey)
            if asking.opening:
                self._openings[asking.name] = survey
        if gateway and asking.question.type == "text":
            record_texts(plan, gateway, asking, history, tables, self._living.recollection if self._living else None)

    def _attitudes(self, course: Course) -> dict[str, Floats]:
        """A topic whose question nothing could answer is left out."""
        plan, found = self._plan, {}
        for name, question in [(name, topic.question) for name, topic in plan.study.topics.items() if topic.question]:
            survey = self._openings[question]
            methods = [method for method in survey.methods if course.method != "baseline" or method == "baseline"]
            if methods:
                copies = np.split(survey.probabilities(course.arm, leading_method(methods)), plan.copies(survey.asking))
                chances = copies[course.replicate % len(copies)]
                draws = self._answers.draws(survey.asking, survey.item, chances, course.replicate)
                found[name] = attitudes_behind(chances, draws, bool(survey.item.values))
        return found

    def _measure(self, progress: Progress) -> None:
        plan, tables, redraws = self._plan, self._tables, list[pl.DataFrame]()
        lived = self._living.methods if self._living else None
        scales = (scale.estimates() for scale in self._scales.values())
        for table, frame in chain(*scales, query_estimates(plan, tables, self._answers, redraws, lived, progress)):
            if table == SERIES_REDRAWS:
                redraws.append(frame)
            else:
                tables.add(table, frame)
        for name in plan.study.measures:
            record_card(plan, name, tables, self._scales[name].variance_ratios if name in self._scales else {})
