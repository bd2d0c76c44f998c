"""The app's routes for a town: they replay a day, show a run that is under way, and send that run a step."""

from collections import defaultdict

from fastapi import APIRouter, HTTPException

from manyfolk.engine.results.run import ServedRuns
from manyfolk.features.town.amending import SentStep
from manyfolk.features.town.web.replay import DayReplay, LiveFrame, replay
from manyfolk.features.town.web.timeline import ShownStep, shown_steps
from manyfolk.features.town.web.watching import Viewers
from manyfolk.features.town.web.ways import Way, ways_of


def town_routes(served: ServedRuns) -> APIRouter:
    routes = APIRouter(prefix="/runs/{name}")
    viewers = defaultdict[str, Viewers](Viewers)

    @routes.get("/town")
    def get_town(name: str, arm: str | None = None, day: int | None = None) -> DayReplay:
        """A day of the first replicate, for at most 10,000 people."""
        return replay(served.finished(name), arm, day)

    @routes.get("/town/ways")
    def get_ways(name: str, person: int, day: int, arm: str | None = None) -> list[Way]:
        return ways_of(served.finished(name), person, arm, day)

    @routes.get("/town/steps")
    def get_steps(name: str) -> list[ShownStep]:
        return shown_steps(served.study_of(name))

    @routes.get("/live")
    def get_live_frame(name: str, person: int | None = None, ground: bool = False) -> LiveFrame | None:
        """The town as it now is, or null if none is being simulated. Asking slows the run to two steps a second."""
        return viewers[name].frame(served.run(name), person, ground) if served.is_under_way(name) else None

    @routes.post("/live")
    def send_step(name: str, step: SentStep) -> None:
        """Adds a step to the study, and answers once it is taken. A paused run pauses again just after the step."""
        before = served.run(name).about["amended_from"]
        viewers[name].send(served.run(name), step)
        # A run that ends at once leaves no receipt, so its record is what counts.
        if served.run(name).about["amended_from"] == before:
            raise HTTPException(409, "No town is living in this run just now, so the step was not taken.")

    @routes.delete("/live")
    def withdraw_step(name: str) -> None:
        viewers[name].withdraw()

    return routes
