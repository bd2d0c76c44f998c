"""Routes that start, follow and steer runs."""

import time
from threading import Lock
from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from manyfolk.core.errors import InputError
from manyfolk.engine.run import checked_plan
from manyfolk.report.town.day import colours_of
from manyfolk.report.town.map import palette
from manyfolk.study.amending import Amendment
from manyfolk.web.replay import Frame
from manyfolk.web.served import Served
from manyfolk.web.status import RunStatus, status_of
from manyfolk.web.study_routes import Text
from manyfolk.web.workers import Worker

_UNDER_WAY = ("running", "pausing", "paused")


class Steering(BaseModel):
    action: Literal["pause", "stop", "resume"]


def run_routes(served: Served) -> APIRouter:
    routes, workers, starting, sending = APIRouter(tags=["runs"]), dict[str, Worker](), Lock(), Lock()

    @routes.get("/runs")
    def list_runs() -> list[RunStatus]:
        """The newest first."""
        unwritten = [name for name, worker in list(workers.items()) if worker.is_alive or worker.last_words]
        found = [get_run(name) for name in {*served.runs(), *unwritten}]
        return sorted(found, key=lambda run: (run.status != "damaged", run.started or "~", run.name), reverse=True)

    @routes.post("/runs", status_code=201)
    def start_run(study: Text) -> RunStatus:
        """Saves the study in the served folder, and runs it in a process of its own."""
        checked = served.study(study.text)
        with checked.locating():
            checked_plan(checked.settings, ())
        with starting:
            out = served.new_run(checked.settings.title, study.text)
            workers[name := served.name_of(out)] = Worker.start(checked.settings, out, served.root)
        return get_run(name)

    @routes.get("/runs/{name}")
    def get_run(name: str) -> RunStatus:
        return status_of(served, name, workers.get(name))

    @routes.patch("/runs/{name}")
    def steer_run(name: str, steering: Steering) -> RunStatus:
        """A paused run keeps its process. A stopped one goes on from its checkpoints and the cache."""
        with starting:
            status, folder, action = get_run(name).status, served.run(name), steering.action
            if status in _UNDER_WAY:
                folder.control.ask(None if action == "resume" else action)
            elif (status, action) != ("stopped", "resume"):
                raise HTTPException(409, f"This run is {status}, so it cannot {action}.")
            elif folder.about["own_worlds"]:
                raise HTTPException(409, "This run has worlds written in Python. Resume it from there.")
            else:
                study = served.study(folder.about["study"]).settings
                workers[name] = Worker.start(study, folder.path, served.root, folder.about["started"])
        return get_run(name)

    @routes.get("/runs/{name}/live")
    def look_in(name: str, person: int | None = None, ground: bool = False) -> Frame | None:
        """The town as it now is, or null if none is living. Asking slows the run to two steps a second."""
        if get_run(name).status not in _UNDER_WAY:
            return None
        control = served.run(name).control
        control.write("watcher", {"person": person})
        if (frame := control.read("frame")) is None:
            return None
        drawn = palette(colours_of(frame["activities"])) | (control.read("ground") if ground else {})
        return Frame.model_construct(ground=drawn, **frame)

    @routes.post("/runs/{name}/live")
    def send_step(name: str, amendment: Amendment) -> RunStatus:
        """Adds a step to the study, at the present moment, and answers once it is taken. A paused run goes on."""
        folder = served.run(name)
        with sending:
            before = served.run(name).about["amended_from"]
            folder.control.remove("receipt")
            if folder.is_being_written and folder.control.read("frame"):
                folder.control.write("inbox", amendment.model_dump())
                if folder.control.wish() == "pause":
                    folder.control.ask(None)
            while (
                (receipt := folder.control.read("receipt")) is None
                and folder.is_being_written
                and folder.control.read("frame")
            ):
                time.sleep(0.05)
            folder.control.remove("inbox")
        if receipt and receipt["refusal"]:
            raise InputError(receipt["refusal"])
        if served.run(name).about["amended_from"] == before:
            raise HTTPException(409, "No town is living in this run just now, so the step was not taken.")
        return get_run(name)

    return routes
