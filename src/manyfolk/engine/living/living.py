"""Lives every history of a study, and lays the results out as the run's tables."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

import polars as pl
from threadpoolctl import threadpool_limits

from manyfolk.core.clock import moment
from manyfolk.core.errors import InputError
from manyfolk.core.progress import Progress
from manyfolk.core.shards import Shards
from manyfolk.engine.asked import Asked
from manyfolk.engine.cluster.joining import Cluster
from manyfolk.engine.living.cards import cards
from manyfolk.engine.living.history import Attitudes, History
from manyfolk.engine.living.measures import period_estimates
from manyfolk.engine.living.methods import Methods
from manyfolk.engine.living.onlookers import Onlookers
from manyfolk.engine.living.snapshots import add_states
from manyfolk.engine.plan import Plan
from manyfolk.methods.recollection import Recollection
from manyfolk.methods.script import Asking
from manyfolk.methods.script import History as Answers
from manyfolk.minds.emotions import EMOTIONS
from manyfolk.minds.minds import Thinking
from manyfolk.minds.needs import NEEDS
from manyfolk.people.persona import Persona
from manyfolk.store.parts import Parts, PartWriter
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import SCHEMAS, TableWriter
from manyfolk.study.amending import Amendment, amended
from manyfolk.study.study import CheckedStudy
from manyfolk.worlds.life import Course, Life
from manyfolk.worlds.settings import WorldsSettings

_LIVED_TABLES = (
    "trips",
    "episodes",
    "memories",
    "minds",
    "jams",
    "plans",
    "states",
    "treatments",
    "ledger",
    "messages",
    "words",
    "moderation",
)


def _interactions(table: str, rows: pl.DataFrame) -> dict[str, int]:
    """How many of each kind these rows record. Each changes somebody; nothing that is only looked up counts."""
    if table == "messages":
        return dict(rows.filter("delivered")["kind"].value_counts().rows())
    if table == "ledger":
        return {f"payment: {kind}": count for kind, count in rows["kind"].value_counts().rows()}
    return {"trip": rows.height} if table == "trips" else {}


class Amended(Exception):
    """The study has gained a step, and the run must take up this plan."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan


class Living:
    def __init__(self, plan: Plan, thinking: Thinking | None, folder: RunFolder) -> None:
        assert plan.stage
        self._plan, self._stage, self._thinking, self._folder = plan, plan.stage, thinking, folder
        self._parts = {
            course: Parts(folder.checkpoints / str(n), plan.stage.calendar.saved_together)
            for n, course in enumerate(plan.stage.courses(bool(thinking)))
        }
        self.method = next(iter(self._parts)).method
        """That of the lived histories. What they measure may have another, which `methods` gives."""
        self.methods: Methods
        """It is known once they are recorded."""

    def live(self, attitudes: Attitudes, asked: Asked | None, cluster: Cluster | None, progress: Progress) -> None:
        for course, parts in self._parts.items():
            if not parts.recover():
                progress.say(
                    f"The checkpoint of {course.arm}, replicate {course.replicate}, is damaged. It starts over."
                )
            if asked:
                parts.before_commit = asked.save
        left = {course: parts for course, parts in self._parts.items() if not parts.is_done}
        steps = self._stage.calendar.steps_until(self._stage.calendar.end)
        # A product's last digits may vary with the threads that share it, and a worker has one.
        with progress.bar("living", steps * len(self._parts)) as advance, threadpool_limits(1, "blas"):
            advance(steps * (len(self._parts) - len(left)))
            if cluster and len(left) > 1:
                from manyfolk.engine.cluster.histories import live_on_workers

                live_on_workers(cluster, self._plan, self._thinking, left, attitudes, advance)
            else:
                self._live_here(left, attitudes, cluster.shards(cluster.cores) if cluster else Shards(), advance)

    def _live_here(
        self, histories: Mapping[Course, Parts], attitudes: Attitudes, shards: Shards, advance: Callable[[int], None]
    ) -> None:
        stage, plan = self._stage, self._plan
        persona = Persona.of(plan.population.reference, plan.population.describe)
        onlookers = Onlookers(self._folder.control, stage.town, persona, self._amend) if stage.town else None
        for course, parts in histories.items():
            writer = PartWriter(parts, stage.calendar.saved_together)
            History(stage, plan.script, course, self._thinking, attitudes(course), writer, shards).live(
                advance, onlookers
            )
        if onlookers:
            onlookers.leave()

    def _amend(self, sent: Any, life: Life) -> str:
        """The history under way goes on from its checkpoint. Others may be past the step, so they start over."""
        try:
            data = amended(self._plan.study, Amendment.model_validate(sent), life.second)
            plan = Plan(CheckedStudy.load(data).settings, self._plan.own_worlds)
        except InputError as error:
            return " ".join(message for message, _ in error.found)
        for parts in [parts for course, parts in self._parts.items() if course != life.course]:
            parts.forget()
        raise Amended(plan)

    def record(self, answers: Answers, drawn_by: Mapping[tuple[str, int], str], tables: TableWriter) -> None:
        """`drawn_by` has the method of the answers so far, by measure and time."""
        plan, periods = self._plan, self._stage.calendar.table
        files = [file for parts in self._parts.values() for file in parts.files(periods)]
        measured = dict.fromkeys(name for file in files for name in pl.read_parquet_schema(file))
        extra = [name for name in measured if name not in SCHEMAS[periods]]
        further = {periods: extra, "minds": [*NEEDS, *EMOTIONS, *plan.study.topics]}
        for course, parts in self._parts.items():
            labels = {name: pl.lit(value) for name, value in vars(course).items()}
            counts = Counter[str]()
            for table in (periods, *(_LIVED_TABLES if course.method == self.method else ())):
                for frame in parts.frames(table):
                    tables.add(table, frame.with_columns(**labels), further.get(table, ()))
                    counts.update(_interactions(table, frame))
            tables.add_rows("interactions", [vars(course) | {"kind": k, "count": n} for k, n in sorted(counts.items())])
        for arm in plan.study.arms if any(asking.lived for asking in plan.script.askings) else ():
            states = (pl.concat(self.lived(arm, copy).frames("states")) for copy in range(plan.study.replicates))
            add_states(answers, arm, states, plan.script.askings, plan.people.height)
        series = plan.study.worlds.series if plan.study.worlds else ()
        self.methods = self._stage.methods(bool(self._thinking), drawn_by, extra)
        shared = (world.tables() for world in self._stage.built_in)
        for table, frame in chain(
            period_estimates(plan, self._parts, extra, self.methods),
            cards(plan, self._parts, [*extra, *series], self.methods),
            *shared,
        ):
            tables.add(table, frame)
        self._folder.update(living=self._about())

    def recollection(self, person: int, arm: str, asking: Asking) -> Recollection:
        """Of what someone in the first replicate had lived through by then."""
        assert self._thinking
        asks = [
            second for step, second in zip(self._plan.study.steps, self._plan.study.times, strict=False) if step.ask
        ]
        now = moment(self._plan.study.start, asks[asking.time])
        frames = self.lived(arm, 0).frames("memories", pl.col("person") == person)
        memories = pl.concat([pl.DataFrame(schema=SCHEMAS["memories"]), *frames], how="diagonal_relaxed")
        return Recollection(memories, now, self._thinking.similarity, self._plan.study.worlds)

    def lived(self, arm: str, replicate: int) -> Parts:
        return self._parts[Course(arm, replicate, self.method)]

    def _about(self) -> dict[str, Any]:
        """What the report needs besides the tables."""
        calendar = self._stage.calendar
        about = {"method": self.method, "unit": calendar.unit, "periods": calendar.periods}
        worlds = dict.fromkeys(WorldsSettings.model_fields) | {
            world.name: world.about() for world in self._stage.built_in
        }
        unread = [] if self._thinking else self._stage.needing_a_model
        return about | worlds | {"costs": self._stage.interventions.costs, "unread_steps": unread}
