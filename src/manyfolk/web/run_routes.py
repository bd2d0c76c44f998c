"""Routes that start, follow and steer runs."""

from threading import Lock
from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from manyfolk.engine.data_files import study_files
from manyfolk.engine.planning.planner import plan_run
from manyfolk.engine.settings.study import StudySettings
from manyfolk.predictors.backends.meter import Budget
from manyfolk.predictors.backends.server.consent import require_approval
from manyfolk.study.recorded import study_to_replay
from manyfolk.web.failed_starts import FailedStart
from manyfolk.web.run_process import RunProcess
from manyfolk.web.served import Served
from manyfolk.web.status import UNDER_WAY, RunStatus, status_of
from manyfolk.web.study_routes import Text


class Steering(BaseModel):
    """A request to pause, stop or resume a run."""

    action: Literal["pause", "stop", "resume"]
    budget: Budget | None = Field(default=None, description="New caps, with which a stopped run resumes.")


def run_routes(served: Served) -> APIRouter:
    routes = APIRouter(tags=["runs"])
    workers = served.workers
    starting = Lock()

    @routes.get("/runs")
    def list_runs() -> list[RunStatus]:
        """Every run in the served folder, the newest first, and damaged ones last."""
        # A run that is starting, or failed to start, has no folder yet.
        unwritten = [name for name, worker in list(workers.items()) if worker.is_alive or worker.failure]
        found = [get_run(name) for name in {*served.runs(), *FailedStart.files_in(served.root), *unwritten}]
        return sorted(found, key=lambda run: (run.status != "damaged", run.started or "~", run.name), reverse=True)

    @routes.post("/runs", status_code=201)
    def start_run(study: Text) -> RunStatus:
        """Saves the study in the served folder, and runs it in a process of its own."""
        settings = _runnable(served, study.text)
        with starting:
            out = served.new_run(settings.title, study.text)
            name = served.name_of(out)
            workers[name] = RunProcess.start(settings, out, served.root)
        return get_run(name)

    @routes.get("/runs/{name}")
    def get_run(name: str) -> RunStatus:
        return status_of(served, name)

    @routes.patch("/runs/{name}")
    def steer_run(name: str, steering: Steering) -> RunStatus:
        """Pauses, stops or resumes a run. A paused run keeps its process. A stopped or failed one gets a new one."""
        with starting:
            status = get_run(name).status
            action = steering.action
            if action == "resume" and FailedStart.of(served.root, name):
                out = FailedStart.files_in(served.root)[name].with_suffix("")
                workers[name] = RunProcess.start(_runnable(served, served.saved_study(name)), out, served.root)
                return get_run(name)
            folder = served.run(name)
            if status in UNDER_WAY:
                folder.control.send_command(None if action == "resume" else action)
            elif (status, action) != ("stopped", "resume"):
                raise HTTPException(409, f"This run is {status}, so it cannot {action}.")
            elif folder.about["own_worlds"]:
                raise HTTPException(409, "This run has worlds written in Python. Resume it from there.")
            else:
                caps = {"budget": steering.budget.model_dump()} if steering.budget else {}
                study = served.study(study_to_replay(folder) | caps).settings
                _require_approvals(study)
                workers[name] = RunProcess.start(study, folder.path, served.root, folder.about["started"])
        return get_run(name)

    return routes


def _runnable(served: Served, text: str) -> StudySettings:
    """A study's settings, unless something is wrong that can be known before it starts."""
    checked = served.study(text)
    with checked.locating():
        plan_run(checked.settings)
        _require_approvals(checked.settings)
    return checked.settings


def _require_approvals(study: StudySettings) -> None:
    for model in (study.model, *study.other_models):
        require_approval(model, study_files(study))
