"""The app's routes for a town: they replay a day, look in on a living town, and send it a step."""

import time
from threading import Lock

from fastapi import APIRouter, HTTPException

from manyfolk.core.errors import InputError
from manyfolk.engine.results.run import ServedRuns
from manyfolk.features.town.amending import Amendment
from manyfolk.features.town.report.day import colours_of
from manyfolk.features.town.report.map import palette
from manyfolk.features.town.web.replay import DayReplay, Frame, replay


def town_routes(served: ServedRuns) -> APIRouter:
    routes, sending = APIRouter(), Lock()

    @routes.get("/runs/{name}/town")
    def get_town(name: str, arm: str | None = None, day: int | None = None) -> DayReplay:
        """A day of the first replicate, for at most 10,000 people."""
        return replay(served.finished(name), arm, day)

    @routes.get("/runs/{name}/live")
    def look_in(name: str, person: int | None = None, ground: bool = False) -> Frame | None:
        """The town as it now is, or null if none is living. Asking slows the run to two steps a second."""
        if not served.is_under_way(name):
            return None
        control = served.run(name).control
        control.write("watcher", {"person": person})
        if (frame := control.read("frame")) is None:
            return None
        drawn = palette(colours_of(frame["activities"])) | (control.read("ground") if ground else {})
        return Frame.model_construct(ground=drawn, **frame)

    @routes.post("/runs/{name}/live")
    def send_step(name: str, amendment: Amendment) -> None:
        """Adds a step to the study, at the present moment, and answers once it is taken. A paused run goes on."""
        folder = served.run(name)
        with sending:
            before = served.run(name).about["amended_from"]
            folder.control.remove("receipt")
            if folder.is_being_written and folder.control.read("frame"):
                folder.control.write("inbox", amendment.model_dump())
                if folder.control.pending_command() == "pause":
                    folder.control.send_command(None)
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

    return routes
