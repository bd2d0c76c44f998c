"""A run's present status, whether the app or the command line started it."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from manyfolk.core.errors import InputError
from manyfolk.engine.feature import features_of
from manyfolk.predictors.backends.meter import Budget
from manyfolk.predictors.backends.settings import model_name
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.recorded import recorded_study, run_folder
from manyfolk.web.failed_starts import FailedStart
from manyfolk.web.run_process import RunProcess
from manyfolk.web.served import NotFound, Served

Status = Literal["starting", "running", "pausing", "paused", "stopping", "stopped", "done", "failed", "damaged"]
UNDER_WAY = ("running", "pausing", "paused")


class Step(BaseModel):
    """How far a run has got with its present task."""

    label: str
    done: int
    total: int
    trouble: str | None = Field(default=None, description="What is holding it up, if its model's server is.")


class Spent(BaseModel):
    """What a run has spent on its model so far."""

    prompts: int = 0
    tokens: int = 0
    dollars: float = 0


class RunStatus(BaseModel):
    """A run's status and main facts. `why` explains a run that has stopped, failed or is damaged."""

    name: str
    title: str
    status: Status
    why: str | None = None
    started: str | None = None
    people: int | None = None
    model: str | None = None
    progress: Step | None = None
    spent: Spent = Spent()
    budget: Budget = Budget()
    arms: list[str] = []
    parts: list[str] = Field(
        default=[], description="The features that it uses and that have a screen, such as its worlds."
    )


def status_of(served: Served, name: str) -> RunStatus:
    worker = served.workers.get(name)
    try:
        return _of_folder(served.run(name), name, worker)
    except NotFound:
        if failed := FailedStart.of(served.root, name):
            return RunStatus(name=name, status="failed", **failed.model_dump())
        if not (worker and (worker.is_alive or worker.failure)):
            raise
        status: Status = "starting" if worker.is_alive else "failed"
        return RunStatus(name=name, title=worker.title, status=status, why=worker.failure)
    except InputError as error:
        return RunStatus(name=name, title=name, status="damaged", why=str(error))
    except (KeyError, TypeError, OSError, ValidationError):
        return RunStatus(name=name, title=name, status="damaged", why="Its run.json is not as manyfolk wrote it.")


def _of_folder(folder: RunFolder, name: str, worker: RunProcess | None) -> RunStatus:
    # In this order, a run that ends in between is still seen as running, and never as killed.
    is_alive = worker is not None and worker.is_alive
    is_being_written = folder.is_being_written
    about = folder.about
    progress = folder.control.read("progress") if is_being_written else None
    study = recorded_study(folder)

    status: Status
    why = None
    if about["status"] == "done":
        status = "done"
        _check_complete(folder.path, tuple(file.stat().st_mtime_ns for file in sorted(folder.path.glob("[!.]*"))))
    elif is_being_written:
        status = _status_under_way(folder, is_paused=bool(progress and progress["paused"]))
    elif worker and is_alive:
        is_resuming = about["status"] == "stopped" and worker.resumes == about["started"]
        status = "starting" if is_resuming else "stopping"
    else:
        status = "stopped"
        why = about.get("stopped_by") or _why_ended_early(worker)
    return RunStatus(
        name=name,
        title=study.title,
        status=status,
        why=why,
        started=about["started"],
        people=about["population"]["size"],
        model=model_name(study.model),
        progress=Step(**progress) if progress else None,
        spent=Spent(**(folder.spent_so_far if is_being_written else about["spent"])),
        budget=study.budget,
        arms=list(study.arms),
        parts=[feature.name for feature in features_of(study) if feature.has_screen],
    )


def _status_under_way(folder: RunFolder, is_paused: bool) -> Status:
    command = folder.control.pending_command()
    if command == "stop":
        return "stopping"
    if command == "pause":
        return "paused" if is_paused else "pausing"
    return "running"


def _why_ended_early(worker: RunProcess | None) -> str:
    if worker and worker.failure:
        return f"It failed: {worker.failure}"
    return "Its process ended early."


@lru_cache(maxsize=1000)
def _check_complete(path: Path, modified: tuple[int, ...]) -> None:
    """Refuses a run that lacks a readable table or its report. The files' `modified` times only key the cache."""
    folder = run_folder(path)
    for table in folder.tables:
        folder.rows_in(table)
    if not folder.report.is_file():
        raise InputError("Its report is missing. `manyfolk report` writes it again.")
