"""The app's routes for a town: they replay a day, show a run that is under way, and send that run a step."""

import time
from threading import Lock
from typing import Any

from fastapi import APIRouter, HTTPException

from manyfolk.core.errors import InputError
from manyfolk.engine.results.run import ServedRuns
from manyfolk.features.town.amending import Amendment
from manyfolk.features.town.report.day import colours_of
from manyfolk.features.town.report.map import palette
from manyfolk.features.town.web.replay import DayReplay, LiveFrame, replay
from manyfolk.store.run_folder import RunFolder


def town_routes(served: ServedRuns) -> APIRouter:
    routes = APIRouter()
    sending = Lock()

    @routes.get("/runs/{name}/town")
    def get_town(name: str, arm: str | None = None, day: int | None = None) -> DayReplay:
        """A day of the first replicate, for at most 10,000 people."""
        return replay(served.finished(name), arm, day)

    @routes.get("/runs/{name}/live")
    def get_live_frame(name: str, person: int | None = None, ground: bool = False) -> LiveFrame | None:
        """The town as it now is, or null if none is being simulated. Asking slows the run to two steps a second."""
        if not served.is_under_way(name):
            return None
        control = served.run(name).control
        control.write("watcher", {"person": person})
        frame = control.read("frame")
        if frame is None:
            return None
        drawn = palette(colours_of(frame["activities"]))
        if ground:
            drawn = drawn | control.read("ground")
        return LiveFrame.model_construct(ground=drawn, **frame)

    @routes.post("/runs/{name}/live")
    def send_step(name: str, amendment: Amendment) -> None:
        """Adds a step to the study, at the present moment, and answers once it is taken. A paused run goes on."""
        folder = served.run(name)
        with sending:
            before = served.run(name).about["amended_from"]
            receipt = _deliver(folder, amendment)
        if receipt and receipt["refusal"]:
            raise InputError(receipt["refusal"])
        if served.run(name).about["amended_from"] == before:
            raise HTTPException(409, "No town is living in this run just now, so the step was not taken.")

    return routes


def _deliver(folder: RunFolder, amendment: Amendment) -> Any:
    """Hands a step to the run's process, and waits for its receipt. There is none if the simulation ends first."""
    control = folder.control
    control.remove("receipt")
    if _is_simulating(folder):
        control.write("inbox", amendment.model_dump())
        if control.pending_command() == "pause":
            control.send_command(None)
    receipt = control.read("receipt")
    while receipt is None and _is_simulating(folder):
        time.sleep(0.05)
        receipt = control.read("receipt")
    control.remove("inbox")
    return receipt


def _is_simulating(folder: RunFolder) -> bool:
    return folder.is_being_written and bool(folder.control.read("frame"))
