"""Routes that read a finished run."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, BackgroundTasks
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, Field, NaiveDatetime, StringConstraints

from manyfolk.engine.feature import features_of
from manyfolk.report.exports import export_run
from manyfolk.store.export import FORMATS, export
from manyfolk.study.recorded import study_to_replay
from manyfolk.study.schema import JoinedStudy
from manyfolk.web.conversations import Conversation, Conversations
from manyfolk.web.editing import as_yaml
from manyfolk.web.failed_starts import FailedStart
from manyfolk.web.served import NotFound, Served
from manyfolk.web.study_routes import Text

# A run folder may be someone else's, so its report's scripts get an origin of their own, and no network.
_SANDBOX = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data:"
)


class Asking(BaseModel):
    """A question for some of a run's people, in a new conversation or a saved one."""

    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    conversation: UUID | None = Field(
        default=None, description="The conversation to go on with. Without it, give `people`."
    )
    people: list[int] = []
    at: NaiveDatetime | None = Field(default=None, description="The simulated moment. By default, the run's end.")
    arm: str | None = None


def result_routes(served: Served) -> APIRouter:
    routes = APIRouter(prefix="/runs/{name}", tags=["results"])
    conversations = Conversations(served)

    @routes.get("/study")
    def get_study(name: str) -> Text:
        """The study as it was run, with any steps that were sent to it."""
        if FailedStart.of(served.root, name):
            return Text(text=served.saved_study(name))
        study = JoinedStudy.model_validate(study_to_replay(served.run(name)))
        return Text(text=as_yaml(study, served.root))

    @routes.get("/report", response_class=FileResponse)
    def get_report(name: str) -> FileResponse:
        return FileResponse(served.finished(name).folder.report, headers={"Content-Security-Policy": _SANDBOX})

    @routes.get("/tables")
    def list_tables(name: str) -> dict[str, int]:
        """The number of rows in each table that has any."""
        folder = served.finished(name).folder
        sizes = {table.name: folder.rows_in(table.name) for table in folder.tables.values() if not table.internal}
        return {table: rows for table, rows in sizes.items() if rows}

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

    @routes.get("/exports")
    def list_exports(name: str) -> list[str]:
        """The formats that this run has besides those of its tables, as for `manyfolk export`."""
        features = features_of(served.finished(name).study)
        return [kind for feature in features for kind in feature.formats if kind not in FORMATS]

    @routes.get("/exports/{kind}", response_class=FileResponse)
    def get_export(name: str, kind: str, after: BackgroundTasks) -> FileResponse:
        """The file of one of those formats, or a zip archive if it has several."""
        if kind not in list_exports(name):
            raise NotFound(f"This run has no format {kind!r}.")
        scratch = TemporaryDirectory(dir=served.root, prefix=".export")
        folder = Path(scratch.name, kind)
        files = export_run(served.finished(name), folder, kind)
        file = files[0] if len(files) == 1 else Path(shutil.make_archive(str(folder), "zip", folder))
        after.add_task(scratch.cleanup)
        return FileResponse(file, filename=file.name)

    @routes.get("/conversations")
    def list_conversations(name: str) -> list[Conversation]:
        return conversations.of_run(name)

    @routes.post("/conversations", response_class=StreamingResponse)
    def ask_people(name: str, asking: Asking) -> StreamingResponse:
        """Puts a question to up to 20 simulated people. It gives lines of JSON: a `person` and their `text` so far,
        or the `trouble` with a server, and last the conversation, or `problems`."""
        if asking.conversation:
            talk = conversations.saved(name, asking.conversation)
        else:
            talk = Conversation(run=name, arm=asking.arm, at=asking.at, people=list(dict.fromkeys(asking.people)))
        return StreamingResponse(conversations.ask(talk, asking.question), media_type="application/x-ndjson")

    @routes.delete("/conversations", include_in_schema=False)
    def withdraw_question(name: str, question: str) -> None:
        conversations.withdraw(name, question)

    return routes
