"""Lives every history of a study, and lays the results out as the run's tables."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from manyfolk.core.clock import DAWN, TICK, moment
from manyfolk.core.progress import Progress
from manyfolk.engine.asked import Asked
from manyfolk.engine.living.cards import cards
from manyfolk.engine.living.history import History
from manyfolk.engine.living.measures import daily_estimates
from manyfolk.engine.living.snapshots import add_states
from manyfolk.engine.plan import Plan
from manyfolk.methods.recollection import Recollection
from manyfolk.methods.script import Asking
from manyfolk.methods.script import History as Answers
from manyfolk.minds.minds import Thinking
from manyfolk.store.parts import Parts
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import SCHEMAS, TableWriter
from manyfolk.worlds.life import Course

_LIVED_TABLES = ("trips", "episodes", "memories", "plans", "states")


class Living:
    def __init__(self, plan: Plan, thinking: Thinking | None, folder: RunFolder) -> None:
        assert plan.stage
        self._plan, self._stage, self._thinking, self._folder = plan, plan.stage, thinking, folder
        self._parts = {
            course: Parts(folder.checkpoints / str(n)) for n, course in enumerate(plan.stage.courses(bool(thinking)))
        }
        self._method = next(iter(self._parts)).method

    def live(self, asked: Asked, progress: Progress) -> None:
        steps = (self._stage.end - DAWN) // TICK
        with progress.bar("living", steps * len(self._parts)) as advance:
            for course, parts in self._parts.items():
                if parts.is_done:
                    advance(steps)
                else:
                    History(self._stage, self._plan.script, course, self._thinking, parts, asked.lately).live(advance)
                for table in ("prompts", "audits"):
                    asked.keep(table, parts.frames(table))

    def record(self, answers: Answers, tables: TableWriter) -> None:
        plan = self._plan
        measured = {
            name: None
            for parts in self._parts.values()
            for file in parts.files("days")
            for name in pl.read_parquet_schema(file)
        }
        extra = [name for name in measured if name not in SCHEMAS["days"]]
        for course, parts in self._parts.items():
            labels = {name: pl.lit(value) for name, value in vars(course).items()}
            for table in ("days", *(_LIVED_TABLES if course.method == self._method else ())):
                for frame in parts.frames(table):
                    tables.add(table, frame.with_columns(**labels), extra if table == "days" else ())
        for arm in plan.study.arms if plan.script.askings else ():
            states = (pl.concat(self._lived(arm, copy).frames("states")) for copy in range(plan.study.replicates))
            add_states(answers, arm, states, plan.script.askings, plan.people.height)
        for table, frame in (
            *daily_estimates(plan, self._parts, extra),
            *cards(plan, self._parts, extra),
            *self._town_tables(),
        ):
            tables.add(table, frame)
        self._folder.update(living=self._about())

    def recollection(self, person: int, arm: str, asking: Asking) -> Recollection:
        """Of what someone in the first replicate had lived through by then."""
        assert self._thinking
        asks = [second for step, second in zip(self._plan.study.steps, self._stage.times, strict=True) if step.ask]
        now = moment(self._plan.study.start, asks[asking.time])
        frames = self._lived(arm, 0).frames("memories", pl.col("person") == person)
        memories = pl.concat([pl.DataFrame(schema=SCHEMAS["memories"]), *frames], how="diagonal_relaxed")
        return Recollection(memories, now, self._thinking.similarity, self._plan.study.worlds)

    def _lived(self, arm: str, replicate: int) -> Parts:
        return self._parts[Course(arm, replicate, self._method)]

    def _town_tables(self) -> Iterator[tuple[str, pl.DataFrame]]:
        if town := self._stage.town:
            site, people = town.site, self._plan.people["person"]
            yield "places", site.places
            yield (
                "residents",
                pl.DataFrame(
                    {"person": people, **site.columns, "spotlight": people.is_in(self._stage.spotlight.tolist())}
                ),
            )
            yield "shapes", site.map.areas
            yield "shapes", site.map.streets.with_columns(kind=pl.lit("street"))

    def _about(self) -> dict[str, Any]:
        """What the report needs besides the tables."""
        about: dict[str, Any] = {"method": self._method, "days": self._stage.days, "town": None}
        if town := self._stage.town:
            site, days = town.site, range(self._stage.days)
            checks = {
                name: value if value is None else value.tolist()
                for name, value in vars(site.anchors.checks).items()
                if name != "sums"
            }
            about["town"] = {
                "notes": site.map.notes,
                "day_types": [site.day_type(day) for day in days],
                "holidays": [site.holiday(day) for day in days],
                "held_out": checks,
            }
        return about
