"""Takes a study through its timeline, and records every table."""

from manyfolk.core.arrays import Floats
from manyfolk.core.progress import Progress
from manyfolk.engine.asked import Asked
from manyfolk.engine.checks.checks import record_checks
from manyfolk.engine.cluster.joining import Cluster
from manyfolk.engine.election.election import Election
from manyfolk.engine.living.living import Living
from manyfolk.engine.measures.cards import record_card
from manyfolk.engine.measures.queries import query_estimates
from manyfolk.engine.measures.scales import Scale
from manyfolk.engine.plan import Plan
from manyfolk.engine.surveys.answers import answer_draws
from manyfolk.engine.surveys.free_text import record_texts
from manyfolk.engine.surveys.survey import Survey
from manyfolk.methods.election.settings import VOTE
from manyfolk.methods.script import Asking, History
from manyfolk.minds.minds import Thinking
from manyfolk.minds.topics import attitudes_behind
from manyfolk.store.parts import Parts
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import TableWriter
from manyfolk.validity.methods import method_of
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
        self._openings: dict[str, Survey] = {}

    def follow(self, progress: Progress) -> None:
        """Only opening answers change a world, so all its time passes before people are asked, as they were."""
        plan, living, tables = self._plan, self._living, self._tables
        tables.add("people", plan.population.table)
        if plan.population.fit is not None:
            tables.add("margins", plan.population.fit)
        for asking in [asking for asking in plan.script.askings if asking.opening]:
            self._ask(asking)
        if not (journal := Parts(self._folder.checkpoints / "asked")).recover():
            progress.say("The checkpoint of what the model was asked is damaged. Every history starts over.")
            self._folder.drop_checkpoints()
        asked = Asked(self._thinking, journal) if self._thinking else None
        if living:
            living.live(self._attitudes, asked, self._cluster, progress)
            living.record(self._history, tables)
        for asking in [asking for asking in plan.script.askings if not asking.opening]:
            self._ask(asking)
        self._measure()
        if living:
            record_checks(plan, living, self._thinking, tables)
        if asked:
            asked.record(tables)

    def _ask(self, asking: Asking) -> None:
        plan, gateway, history, tables = self._plan, self._gateway, self._history, self._tables
        if asking.on_ballot and asking.name == VOTE:
            election = Election(plan, gateway)
            election.record(history, tables)
            self._folder.update(election=election.about())
        for item in () if asking.on_ballot else asking.items:
            survey = Survey(plan, gateway, asking, item, history)
            survey.record(tables)
            for scale in self._scales.values():
                scale.take(asking, item, survey)
            if asking.opening:
                self._openings[asking.name] = survey
        if gateway and asking.question.type == "text":
            record_texts(plan, gateway, asking, history, tables, self._living.recollection if self._living else None)

    def _attitudes(self, course: Course) -> dict[str, Floats]:
        study, people, found = self._plan.study, self._plan.people["person"].to_numpy(), {}
        for name, question in [(name, topic.question) for name, topic in study.topics.items() if topic.question]:
            survey = self._openings[question]
            chances = survey.probabilities(course.arm, "baseline" if course.method == "baseline" else None)
            chances = chances.reshape(-1, len(people), chances.shape[1])
            draws = answer_draws(people, study.seed, question, 0, course.replicate)
            found[name] = attitudes_behind(
                chances[course.replicate % len(chances)], draws, bool(study.items[question].values)
            )
        return found

    def _measure(self) -> None:
        plan, tables = self._plan, self._tables
        for scale in self._scales.values():
            for table, frame in scale.estimates():
                tables.add(table, frame)
        asked = method_of(model=bool(self._gateway), humans=bool(plan.humans))
        for table, frame in query_estimates(plan, tables, asked, self._living.methods if self._living else None):
            tables.add(table, frame)
        for name in plan.study.measures:
            record_card(plan, name, tables, self._scales[name].variance_ratios if name in self._scales else {})
