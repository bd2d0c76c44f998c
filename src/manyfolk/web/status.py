"""What is true of a run just now, whoever started it."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from manyfolk.core.errors import InputError
from manyfolk.engine.feature import features_of
from manyfolk.predictors.backends.settings import model_name
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.recorded import recorded_study, run_folder
from manyfolk.web.served import NotFound, Served
from manyfolk.web.workers import Worker

Status = Literal["starting", "running", "pausing", "paused", "stopping", "stopped", "done", "failed", "damaged"]
UNDER_WAY = ("running", "pausing", "paused")


class Step(BaseModel):
    label: str
    done: int
    total: int


class Spent(BaseModel):
    prompts: int = 0
    tokens: int = 0
    dollars: float = 0


class RunStatus(BaseModel):
    name: str
    title: str
    status: Status
    why: str | None = None
    started: str | None = None
    people: int | None = None
    model: str | None = None
    progress: Step | None = None
    spent: Spent = Spent()
    arms: list[str] = []
    parts: list[str] = Field(default=[], description="Its worlds, and `election` if it has one.")


def status_of(served: Served, name: str) -> RunStatus:
    worker = served.workers.get(name)
    try:
        return _of_folder(served.run(name), name, worker)
    except NotFound:
        if not (worker and (worker.is_alive or worker.last_words)):
            raise
        status: Status = "starting" if worker.is_alive else "failed"
        return RunStatus(name=name, title=worker.title, status=status, why=worker.last_words)
    except InputError as error:
        return RunStatus(name=name, title=name, status="damaged", why=str(error))
    except (KeyError, TypeError, OSError, ValidationError):
        return RunStatus(name=name, title=name, status="damaged", why="Its run.json is not as manyfolk wrote it.")


def _of_folder(folder: RunFolder, name: str, worker: Worker | None) -> RunStatus:
    # In this order, a run that ends in between is still seen as running, and never as killed.
    alive, busy = bool(worker and worker.is_alive), folder.is_being_written
    about, progress, why = folder.about, folder.control.read("progress") if busy else None, None
    study = recorded_study(folder)
    status: Status
    if about["status"] == "done":
        status = "done"
        _check_whole(folder.path, tuple(file.stat().st_mtime_ns for file in sorted(folder.path.glob("[!.]*"))))
    elif busy:
        wish, paused = folder.control.pending_command(), bool(progress and progress["paused"])
        status = "stopping" if wish == "stop" else "running" if wish != "pause" else "paused" if paused else "pausing"
    elif alive:
        resuming = about["status"] == "stopped" and worker and worker.resumes == about["started"]
        status = "starting" if resuming else "stopping"
    else:
        crash = worker and worker.last_words and f"It failed: {worker.last_words}"
        status, why = "stopped", about.get("stopped_by") or crash or "Its process ended early."
    return RunStatus(
        name=name,
        title=study.title,
        status=status,
        why=why,
        started=about["started"],
        people=about["population"]["size"],
        model=model_name(study.model),
        progress=Step(**progress) if progress else None,
        spent=Spent(**about["spent"]),
        arms=list(study.arms),
        parts=[feature.name for feature in features_of(study) if feature.has_screen],
    )


@lru_cache(maxsize=1000)
def _check_whole(path: Path, changed: tuple[int, ...]) -> None:
    """It looks again only when a file has `changed`."""
    folder = run_folder(path)
    for table in folder.tables:
        folder.rows_in(table)
    if not folder.report.is_file():
        raise InputError("Its report is missing. `manyfolk report` writes it again.")
