"""Routes that read a finished run."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from uuid import UUID

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from manyfolk.report.page import notebook_summary
from manyfolk.store.export import export
from manyfolk.store.tables import TABLES
from manyfolk.web.conversations import Conversation, Conversations
from manyfolk.web.explorer import Found, explorer
from manyfolk.web.served import Served

# A run folder may be someone else's, so its report's scripts get an origin of their own, and no network.
_SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data:"
)


class Results(BaseModel):
    cards: str = Field(description="The boundary cards, in HTML.")
    tables: dict[str, int] = Field(description="The rows of each that has any.")


class Filtering(BaseModel):
    arm: str | None = None
    filters: dict[str, str] = Field(default={}, description="A level of each attribute or answer.")


class Asking(BaseModel):
    question: str = Field(min_length=1, max_length=2000)
    conversation: UUID | None = Field(default=None, description="To go on with. Without it, give `people`.")
    people: list[int] = []
    arm: str | None = None


def result_routes(served: Served) -> APIRouter:
    routes, conversations = APIRouter(prefix="/runs/{name}", tags=["results"]), Conversations(served)

    @routes.get("/results")
    def get_results(name: str) -> Results:
        folder = served.finished(name)
        rows = {table: folder.rows_in(table) for table in TABLES}
        return Results(cards=notebook_summary(folder), tables={table: count for table, count in rows.items() if count})

    @routes.get("/report", response_class=FileResponse)
    def get_report(name: str) -> FileResponse:
        return FileResponse(served.finished(name).report, headers={"Content-Security-Policy": _SANDBOX})

    @routes.get("/tables/{table}", response_class=FileResponse)
    def get_table(name: str, table: str, format: Literal["csv", "xlsx", "dta", "parquet"] = "csv") -> FileResponse:
        folder = served.finished(name)
        if format == "parquet":
            return FileResponse(folder.table_file(table), filename=f"{table}.parquet")
        scratch = TemporaryDirectory(dir=served.root, prefix=".export")
        (file,) = export(folder, Path(scratch.name), format, [table])
        return FileResponse(file, filename=file.name, background=BackgroundTask(scratch.cleanup))

    @routes.post("/people")
    def filter_people(name: str, filtering: Filtering) -> Found:
        folder = served.finished(name)
        return explorer(folder.path, folder.about["started"], filtering.arm).find(filtering.filters)

    @routes.get("/conversations")
    def list_conversations(name: str) -> list[Conversation]:
        return conversations.of(name)

    @routes.post("/conversations")
    def ask_people(name: str, asking: Asking) -> Conversation:
        """Puts a question to up to 20 simulated people, as they were at the run's end."""
        people = list(dict.fromkeys(asking.people))
        return conversations.ask(name, asking.question, asking.conversation, people, asking.arm)

    return routes
