"""Internal routes, which give a finished run in the shapes that the app's own pages draw."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, NaiveDatetime

from manyfolk.web.comparison import ComparedMeasure, compare
from manyfolk.web.explorer import FilteredPeople, explorer
from manyfolk.web.portrait import Portrait, portrait
from manyfolk.web.report_parts import Cards, Details, cards_of, details_of
from manyfolk.web.series_charts import SeriesCharts, series_charts
from manyfolk.web.served import Served
from manyfolk.web.table_pages import TablePage, table_page


class FilterRequest(BaseModel):
    """The arm and the filters that pick some of a run's people."""

    arm: str | None = None
    filters: dict[str, str] = Field(default={}, description="A level of each attribute or answer.")
    skip: int = Field(default=0, ge=0, description="How many of these people to pass over, in the list of a few.")


def page_routes(served: Served) -> APIRouter:
    routes = APIRouter(prefix="/runs/{name}")

    @routes.get("/cards")
    def get_cards(name: str) -> Cards:
        return cards_of(served.finished(name))

    @routes.get("/details")
    def get_details(name: str) -> Details:
        return details_of(served.finished(name))

    @routes.get("/charts")
    def get_charts(name: str) -> SeriesCharts:
        return series_charts(served.finished(name))

    @routes.get("/tables/{table}")
    def get_table_page(name: str, table: str, first: Annotated[int, Query(ge=0)] = 0, words: str = "") -> TablePage:
        return table_page(served.finished(name).folder, table, first, words)

    @routes.get("/beside/{other}")
    def get_comparison(name: str, other: str) -> list[ComparedMeasure]:
        return compare(served.finished(name), served.finished(other))

    @routes.get("/people/{person}")
    def get_person(name: str, person: int, arm: str | None = None, at: NaiveDatetime | None = None) -> Portrait:
        """One person as they were at a moment of the first replicate, by default its end."""
        return portrait(served.finished(name), person, arm, at)

    @routes.post("/people")
    def filter_people(name: str, request: FilterRequest) -> FilteredPeople:
        folder = served.finished(name).folder
        return explorer(folder.path, folder.about["started"], request.arm).find(request.filters, request.skip)

    return routes
