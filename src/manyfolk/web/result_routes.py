"""Routes that read a finished run."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from uuid import UUID

from fastapi import APIRouter
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, Field, NaiveDatetime
from starlette.background import BackgroundTask

from manyfolk.report.page import notebook_summary
from manyfolk.store.export import export
from manyfolk.store.tables import TABLES
from manyfolk.web.conversations import Conversation, Conversations
from manyfolk.web.editing import as_yaml
from manyfolk.web.explorer import Found, explorer
from manyfolk.web.forecast import Forecast, forecast
from manyfolk.web.portrait import Portrait, portrait
from manyfolk.web.replay import Replay, replay
from manyfolk.web.served import Served
from manyfolk.web.society import Society, society

# A run folder may be someone else's, so its report's scripts get an origin of their own, and no network.
_SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data:"
)


class Results(BaseModel):
    cards: str = Field(description="The boundary cards, in HTML.")
    study: str = Field(description="As it was run, with any steps that were sent to it, in YAML.")
    tables: dict[str, int] = Field(description="The rows of each that has any.")


class Filtering(BaseModel):
    arm: str | None = None
    filters: dict[str, str] = Field(default={}, description="A level of each attribute or answer.")


class Asking(BaseModel):
    question: str = Field(min_length=1, max_length=2000)
    conversation: UUID | None = Field(default=None, description="To go on with. Without it, give `people`.")
    people: list[int] = []
    at: NaiveDatetime | None = Field(default=None, description="The moment of their life. By default, its end.")
    arm: str | None = None


def result_routes(served: Served) -> APIRouter:
    routes, conversations = APIRouter(prefix="/runs/{name}", tags=["results"]), Conversations(served)

    @routes.get("/results")
    def get_results(name: str) -> Results:
        folder = served.finished(name)
        rows = {table: folder.rows_in(table) for table in TABLES}
        return Results(
            cards=notebook_summary(folder),
            study=as_yaml(folder.about["study"], served.root),
            tables={table: count for table, count in rows.items() if count},
        )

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

    @routes.get("/town")
    def get_town(name: str, arm: str | None = None, day: int | None = None) -> Replay:
        """A day of the first replicate, for at most 10,000 people."""
        return replay(served.finished(name), arm, day)

    @routes.get("/society")
    def get_society(name: str, arm: str | None = None) -> Society:
        return society(served.finished(name), arm)

    @routes.get("/election")
    def get_election(name: str, arm: str | None = None) -> Forecast:
        return forecast(served.finished(name), arm)

    @routes.get("/people/{person}")
    def get_person(name: str, person: int, arm: str | None = None, at: NaiveDatetime | None = None) -> Portrait:
        """As they were at a moment of the first replicate, by default its end."""
        return portrait(served.finished(name), person, arm, at)

    @routes.post("/people")
    def filter_people(name: str, filtering: Filtering) -> Found:
        folder = served.finished(name)
        return explorer(folder.path, folder.about["started"], filtering.arm).find(filtering.filters)

    @routes.get("/conversations")
    def list_conversations(name: str) -> list[Conversation]:
        return conversations.of(name)

    @routes.post("/conversations", response_class=StreamingResponse)
    def ask_people(name: str, asking: Asking) -> StreamingResponse:
        """Puts a question to up to 20 simulated people. It gives lines of JSON: a `person` and their `text` so far,
        and last the conversation, or `problems`."""
        new = Conversation(run=name, arm=asking.arm, at=asking.at, people=list(dict.fromkeys(asking.people)))
        talk = conversations.saved(name, asking.conversation) if asking.conversation else new
        return StreamingResponse(conversations.ask(talk, asking.question), media_type="application/x-ndjson")

    return routes
