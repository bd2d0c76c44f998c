"""The public class `Study`, which reads, checks and runs a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from manyfolk.api.frames import SavedFrames
from manyfolk.api.run import EndingRun, Run
from manyfolk.core.errors import InputError
from manyfolk.core.progress import Progress
from manyfolk.display.section import Section
from manyfolk.engine.cost import Cost, estimate_cost
from manyfolk.engine.planning.parameter_groups import parameters_of
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.run import run_study
from manyfolk.engine.simulation.life import World
from manyfolk.report.page import write_report
from manyfolk.study.study import CheckedStudy


class Study:
    """A study, from a file, an example's name, or a dict with a study file's keys.

    In a dict, `people` and `humans`, or their `from`, may be Polars or pandas DataFrames.

    Given a finished run's folder, it replays that run from the answers recorded there, with no model.

    `changes` replaces values by dotted key, as `--set` does: `Study("poll", {"people.size": 5000})`.
    `worlds` are your own, which are simulated beside the study's. A mistake raises `InputError`.
    """

    def __init__(
        self,
        source: str | Path | Mapping[str, Any],
        changes: Mapping[str, Any] | None = None,
        *,
        worlds: Sequence[World] = (),
    ) -> None:
        for world in worlds:
            if isinstance(world, type) or not isinstance(world, World):
                raise InputError(f"{world!r} is not a world. Give an instance with the methods start, act and settle.")
        self._worlds = tuple(worlds)
        self._frames = SavedFrames()
        source = self._frames.in_place(source) if isinstance(source, Mapping) else source
        self._checked = CheckedStudy.load(source, self._frames.in_place(changes or {}))
        with self._checked.locating():
            self._parameters = parameters_of(self._checked.settings, self._worlds)

    def parameters(self) -> dict[str, dict[str, Any]]:
        """Each parameter by name, with its `value`, `unit`, `range` and `source`, and any other values in `arms`."""
        return self._parameters.recorded()

    def estimate(self) -> Cost:
        """The least and the most `prompts`, `tokens`, `model_seconds` and `dollars` that a run would take."""
        with self._checked.locating():
            return estimate_cost(self._checked.settings, self._worlds)

    def run(self, out: str | Path | None = None, *, progress: bool = True, workers: int | str = 1) -> Run:
        """Runs into the folder `out`, or resumes an unfinished run there. A spent budget raises `RunStopped`.

        With no `out`, the run gets a new folder among the system's temporary files. `workers` is how many Ray workers
        to start on this machine, or the address of a cluster.
        """
        out = Path(mkdtemp(prefix="manyfolk-"), "run") if out is None else out
        settings, recorded = self._checked.settings, self._checked.recorded
        with self._checked.locating():
            run_study(settings, Path(out), Progress(progress), self._write_report, self._worlds, workers, recorded)
        return Run(out)

    def _write_report(self, finished: FinishedRun) -> None:
        """The sections of the user's worlds go into run.json, so that the report can be written again without them."""
        sections = []
        for world in self._parameters.own_worlds(finished.study.arms[0]):
            section = world.section(EndingRun(finished)) if callable(getattr(world, "section", None)) else None
            if isinstance(section, Section):
                sections.append(section.as_data())
            elif section is not None:
                raise InputError(f"{type(world).__name__}.section must give a manyfolk.Section, or None.")
        if sections:
            finished.folder.update(sections=sections)
        write_report(finished)

    def __repr__(self) -> str:
        return f"<Study {self._checked.settings.title!r}>"
