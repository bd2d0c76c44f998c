"""The served folder: the only place where a request may read or write."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from glob import iglob
from itertools import count
from pathlib import Path
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.engine.results.run import FinishedRun
from manyfolk.engine.settings.study import StudySettings
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.document import Document
from manyfolk.study.recorded import open_run, recorded_study, run_folder
from manyfolk.study.study import CheckedStudy
from manyfolk.web.failed_starts import FailedStart
from manyfolk.web.run_process import RunProcess

_DEEPEST = 3
"""How many folders below the served one a run may lie."""


class NotFound(Exception):
    """A request named a run, table or conversation that does not exist."""


@dataclass(frozen=True)
class Served:
    """The folder that the app serves, with its runs and the processes that are running them."""

    root: Path
    workers: dict[str, RunProcess] = field(default_factory=dict)
    """The runs that this server has started, by name."""
    _seen: dict[str, Path] = field(default_factory=dict)
    """The paths of the runs found so far, so that a request need not search the folder again."""

    def runs(self) -> dict[str, Path]:
        """The path of every run, by name. A request picks from these, and never gives a path."""
        # Unlike a path's own, this glob passes over hidden folders, and those that vanish as it looks.
        patterns = ("*/" * depth + "run.json" for depth in range(_DEEPEST + 1))
        found = ((self.root / file).parent for pattern in patterns for file in iglob(pattern, root_dir=self.root))  # noqa: PTH207
        runs = {self.name_of(path): path for path in found if self._is_run(path)}
        self._seen.update(runs)
        return runs

    def name_of(self, run: Path) -> str:
        """A run's name in addresses: its path within the served folder, with ~ for each slash."""
        return "~".join(run.relative_to(self.root).parts) or "~"

    def run(self, name: str) -> RunFolder:
        path = self._seen.get(name)
        if path is None or not self._is_run(path):
            path = self.runs().get(name)
        if path is None:
            raise NotFound(f"There is no run {name!r} here.")
        if any(file.is_symlink() for file in path.iterdir()):
            raise InputError("This run's folder holds a link to a file elsewhere. Copy the file in instead.")
        return run_folder(path)

    def finished(self, name: str) -> FinishedRun:
        return open_run(self.run(name).path)

    def study_of(self, name: str) -> StudySettings:
        return recorded_study(self.run(name))

    def is_under_way(self, name: str) -> bool:
        if name in self.workers and name not in self.runs():
            return False
        folder = self.run(name)
        return (
            folder.is_being_written and folder.about["status"] != "done" and folder.control.pending_command() != "stop"
        )

    def study(self, source: str | Mapping[str, Any]) -> CheckedStudy:
        """Checks a study, given as YAML or as a run's record of it. It may name no file outside the served folder."""
        if isinstance(source, str):
            document = Document.parse(source, "the study")
        else:
            document = Document("the study", dict(source))
        if not isinstance(document.data, dict):
            raise InputError("A study is keys with values. Begin with `title: My study`.")
        checked = CheckedStudy.of(document, self.root, confined=True)
        with checked.locating():
            self.check_model(checked.settings)
        return checked

    def check_model(self, study: StudySettings) -> None:
        """Refuses a model whose folder is outside the served one."""
        models = [("model", study.model), *(("other_models", model) for model in study.other_models)]
        for key, model in models:
            if isinstance(model, str) and not (self.root / model).resolve().is_relative_to(self.root):
                raise InputError("This model's folder is outside the served folder. Copy it there.", (key,))

    def file(self, name: str) -> Path:
        """A file as a study names it. One outside the served folder is refused."""
        path = (self.root / name).resolve()
        if not path.is_relative_to(self.root):
            raise InputError("This file is outside the served folder. Copy it there.")
        return path

    def folder(self, name: str) -> Path:
        """One of the app's own folders, such as `uploads`. It is made if it is missing."""
        path = self.root / name
        if not path.resolve().is_relative_to(self.root):
            raise InputError(f"{name} is a link out of the served folder. Make it an ordinary folder.")
        path.mkdir(exist_ok=True)
        return path

    def new_run(self, title: str, text: str) -> Path:
        """Saves a study under a name that nothing has yet, and gives the folder for its run."""
        stem = "-".join(re.findall(r"\w+", title.casefold()))[:48].strip("-") or "study"
        for number in count(1):
            name = stem if number == 1 else f"{stem}-{number}"
            out = self.folder("runs") / name
            file = self.root / f"{name}.yaml"
            if not any(map(os.path.lexists, (out, file, FailedStart.file_for(out)))):
                file.write_text(text, "utf-8")
                break
        return out

    def saved_study(self, name: str) -> str:
        """The text that `new_run` saved, for a run that failed to start."""
        file = self.root / f"{FailedStart.files_in(self.root)[name].stem}.yaml"
        if file.is_symlink() or not file.is_file():
            raise NotFound(f"This run's study, {file.name}, is no longer in the served folder.")
        return file.read_text("utf-8")

    def _is_run(self, run: Path) -> bool:
        return run.resolve().is_relative_to(self.root) and os.path.lexists(run / "run.json")
