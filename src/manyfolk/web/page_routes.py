"""Internal routes, which give a finished run in the shapes that the app's own pages draw."""

from fastapi import APIRouter
from pydantic import BaseModel, Field, NaiveDatetime

from manyfolk.report.page import notebook_summary
from manyfolk.web.explorer import Found, explorer
from manyfolk.web.portrait import Portrait, portrait
from manyfolk.web.served import Served
from manyfolk.web.society import Society, society


class Filtering(BaseModel):
    arm: str | None = None
    filters: dict[str, str] = Field(default={}, description="A level of each attribute or answer.")


def page_routes(served: Served) -> APIRouter:
    routes = APIRouter(prefix="/runs/{name}")

    @routes.get("/cards")
    def get_cards(name: str) -> str:
        """The boundary cards, in HTML."""
        return notebook_summary(served.finished(name))

    @routes.get("/society")
    def get_society(name: str, arm: str | None = None) -> Society:
        return society(served.finished(name), arm)

    @routes.get("/people/{person}")
    def get_person(name: str, person: int, arm: str | None = None, at: NaiveDatetime | None = None) -> Portrait:
        """As they were at a moment of the first replicate, by default its end."""
        return portrait(served.finished(name), person, arm, at)

    @routes.post("/people")
    def filter_people(name: str, filtering: Filtering) -> Found:
        folder = served.finished(name).folder
        return explorer(folder.path, folder.about["started"], filtering.arm).find(filtering.filters)

    return routes
