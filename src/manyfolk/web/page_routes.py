"""Internal routes, which give a finished run in the shapes that the app's own pages draw."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field, NaiveDatetime

from manyfolk.report.page import notebook_summary, sections_of
from manyfolk.web.explorer import FilteredPeople, explorer
from manyfolk.web.portrait import Portrait, portrait
from manyfolk.web.served import Served


class FilterRequest(BaseModel):
    """The arm and the filters that pick some of a run's people."""

    arm: str | None = None
    filters: dict[str, str] = Field(default={}, description="A level of each attribute or answer.")


def page_routes(served: Served) -> APIRouter:
    routes = APIRouter(prefix="/runs/{name}")

    @routes.get("/cards")
    def get_cards(name: str) -> str:
        """The report's cards on the findings and how far to trust them, in HTML."""
        return notebook_summary(served.finished(name))

    @routes.get("/charts")
    def get_charts(name: str) -> list[dict[str, Any]]:
        """The charts over time from every section of the report, each with a `title` and a Plotly `figure`."""
        charts = [chart for section in sections_of(served.finished(name)) for chart in section.charts()]
        return [{"title": chart.title, "figure": chart.figure} for chart in charts]

    @routes.get("/people/{person}")
    def get_person(name: str, person: int, arm: str | None = None, at: NaiveDatetime | None = None) -> Portrait:
        """One person as they were at a moment of the first replicate, by default its end."""
        return portrait(served.finished(name), person, arm, at)

    @routes.post("/people")
    def filter_people(name: str, request: FilterRequest) -> FilteredPeople:
        folder = served.finished(name).folder
        return explorer(folder.path, folder.about["started"], request.arm).find(request.filters)

    return routes
