"""Routes that start from a study."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from manyfolk.engine.cost import Cost, estimate_cost
from manyfolk.engine.planning.population import population_of
from manyfolk.people.persona import Persona
from manyfolk.study.document import LARGEST_STUDY, Document
from manyfolk.study.study import example_files
from manyfolk.web.served import Served

LARGEST_UPLOAD = 500_000_000


class Text(BaseModel):
    text: str = Field(max_length=LARGEST_STUDY, description="A study, in YAML.")


class Example(Text):
    name: str
    title: str
    kind: str


class Margin(BaseModel):
    attribute: str
    level: str
    target: float
    achieved: float


class Estimate(BaseModel):
    people: int
    persona: str
    fit: list[Margin]
    notes: list[str]
    cost: Cost


def study_routes(served: Served) -> APIRouter:
    routes = APIRouter(tags=["studies"])

    @routes.get("/examples")
    def list_examples() -> list[Example]:
        found = []
        for name, file in example_files().items():
            data = Document.parse(text := file.read_text("utf-8"), name).data
            kind = "election" if "election" in data else " + ".join(data.get("worlds", ["poll"]))
            found.append(Example(name=name, title=data["title"], kind=kind, text=text))
        return found

    @routes.post("/studies/estimate")
    def estimate_study(study: Text) -> Estimate:
        """Builds the people, and gives the least and the most that a run would take. It spends nothing."""
        checked = served.study(study.text)
        with checked.locating():
            cost, people = (
                estimate_cost(checked.settings),
                population_of(checked.settings),
            )
        persona = Persona.of(people.reference, people.describe).text(people.table.row(0, named=True))
        fit = [] if people.fit is None else [Margin(**row) for row in people.fit.to_dicts()]
        notes = [*people.notes, *cost.notes]
        return Estimate(people=people.table.height, persona=persona, fit=fit, notes=notes, cost=cost)

    @routes.put("/files/{name}", status_code=201)
    async def upload_file(name: str, request: Request) -> str:
        """Takes the file's bytes, up to 500 MB, and gives the path for a study to name. It replaces nothing."""
        too_large = HTTPException(
            413, f"A file can have {LARGEST_UPLOAD // 10**6} MB. Copy a larger one into the served folder."
        )
        if int(request.headers.get("content-length", 0)) > LARGEST_UPLOAD:
            raise too_large
        name = re.sub(r"[^\w.\- ]", "_", name).encode()[-150:].decode(errors="ignore").lstrip(". ") or "file"
        with TemporaryDirectory(dir=(uploads := served.folder("uploads")), prefix=".") as scratch:
            with (draft := Path(scratch, "draft")).open("wb") as file:
                async for chunk in request.stream():
                    if file.tell() + len(chunk) > LARGEST_UPLOAD:
                        raise too_large
                    file.write(chunk)
            return draft.replace(_claimed(uploads, name)).relative_to(served.root).as_posix()

    return routes


def _claimed(folder: Path, name: str) -> Path:
    """A number goes in front, since a file is read by its ending."""
    file, number = folder / name, 1
    while file.exists() or file.is_symlink() or file.name == "run.json":
        file = folder / f"{(number := number + 1)}-{name}"
    file.touch(exist_ok=False)
    return file
