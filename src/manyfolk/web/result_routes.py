"""Routes that read a finished run."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from uuid import UUID

from fastapi import APIRouter, BackgroundTasks
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, Field, NaiveDatetime

from manyfolk.store.export import export
from manyfolk.study.recorded import study_to_replay
from manyfolk.study.schema import JoinedStudy
from manyfolk.web.conversations import Conversation, Conversations
from manyfolk.web.editing import as_yaml
from manyfolk.web.served import NotFound, Served
from manyfolk.web.study_routes import Text

# A run folder may be someone else's, so its report's scripts get an origin of their own, and no network.
_SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data:"
)


class Asking(BaseModel):
    question: str = Field(min_length=1, max_length=2000)
    conversation: UUID | None = Field(default=None, description="To go on with. Without it, give `people`.")
    people: list[int] = []
    at: NaiveDatetime | None = Field(default=None, description="The moment of their life. By default, its end.")
    arm: str | None = None


def result_routes(served: Served) -> APIRouter:
    routes, conversations = APIRouter(prefix="/runs/{name}", tags=["results"]), Conversations(served)

    @routes.get("/study")
    def get_study(name: str) -> Text:
        """As it was run, with any steps that were sent to it."""
        study = JoinedStudy.model_validate(study_to_replay(served.finished(name).folder))
        return Text(text=as_yaml(study, served.root))

    @routes.get("/report", response_class=FileResponse)
    def get_report(name: str) -> FileResponse:
        return FileResponse(served.finished(name).folder.report, headers={"Content-Security-Policy": _SANDBOX})

    @routes.get("/tables")
    def list_tables(name: str) -> dict[str, int]:
        """The rows of each that has any."""
        folder = served.finished(name).folder
        return {
            name: rows for name, table in folder.tables.items() if not table.internal and (rows := folder.rows_in(name))
        }

    @routes.get("/tables/{table}", response_class=FileResponse)
    def get_table(
        name: str, table: str, after: BackgroundTasks, format: Literal["csv", "xlsx", "dta", "parquet"] = "csv"
    ) -> FileResponse:
        folder = served.finished(name).folder
        if format == "parquet":
            if not folder.table_file(table).is_file():
                raise NotFound(f"This run has no table {table!r}.")
            return FileResponse(folder.table_file(table), filename=f"{table}.parquet")
        scratch = TemporaryDirectory(dir=served.root, prefix=".export")
        (file,) = export(folder, Path(scratch.name), format, [table])
        after.add_task(scratch.cleanup)
        return FileResponse(file, filename=file.name)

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
