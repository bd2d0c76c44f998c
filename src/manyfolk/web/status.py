"""What is true of a run just now, whoever started it."""

from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from manyfolk.core.errors import InputError
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import TABLES
from manyfolk.web.served import NotFound, Served
from manyfolk.web.workers import Worker

Status = Literal["starting", "running", "pausing", "paused", "stopping", "stopped", "done", "failed", "damaged"]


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


def status_of(served: Served, name: str, worker: Worker | None) -> RunStatus:
    try:
        return _of_folder(served.run(name), name, worker)
    except NotFound:
        if worker is None:
            raise
        return RunStatus(
            name=name, title=worker.title, status="starting" if worker.is_alive else "failed", why=worker.last_words
        )
    except InputError as error:
        return RunStatus(name=name, title=name, status="damaged", why=str(error))
    except (KeyError, TypeError, OSError, ValidationError):
        return RunStatus(name=name, title=name, status="damaged", why="Its run.json lacks what a run needs.")


def _of_folder(folder: RunFolder, name: str, worker: Worker | None) -> RunStatus:
    # In this order, a run that ends in between is still seen as running, and never as killed.
    alive, busy = bool(worker and worker.is_alive), folder.is_being_written
    about, progress, why = folder.about, folder.control.progress() if busy else None, None
    status: Status
    if about["status"] == "done":
        lost = [file.name for file in (*map(folder.table_file, TABLES), folder.report) if not file.is_file()]
        status, why = ("damaged", f"{lost[0]} is missing.") if lost else ("done", None)
    elif busy:
        wish, paused = folder.control.wish(), bool(progress and progress["paused"])
        status = "stopping" if wish == "stop" else "running" if wish != "pause" else "paused" if paused else "pausing"
    elif alive:
        status = (
            "starting" if about["status"] == "stopped" and worker and worker.resumes == about["started"] else "stopping"
        )
    else:
        status, why = "stopped", about.get("stopped_by") or (worker and worker.last_words) or "Its process ended early."
    model = about["study"]["model"]
    return RunStatus.model_validate(
        {"name": name, "title": about["study"]["title"], "status": status, "why": why, "started": about["started"]}
        | {"people": about["population"]["size"], "model": model if isinstance(model, str) else model["name"]}
        | {"progress": progress, "spent": about["spent"], "arms": about["study"]["arms"]}
        | {"parts": [*(about["study"]["worlds"] or ()), *["election"] * bool(about["study"]["election"])]}
    )
