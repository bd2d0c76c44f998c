"""Routes that start from a study."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from manyfolk.engine.cost import Cost, estimate_cost
from manyfolk.engine.planning.population import population_of
from manyfolk.features.registry import FEATURES
from manyfolk.study.document import LARGEST_STUDY, Document
from manyfolk.study.study import example_files
from manyfolk.web.served import Served

LARGEST_UPLOAD = 500_000_000


class Text(BaseModel):
    """A study as text."""

    text: str = Field(max_length=LARGEST_STUDY, description="A study, in YAML.")


class Example(Text):
    """One of the studies that come with manyfolk."""

    name: str
    title: str
    kind: str


class Margin(BaseModel):
    """One level's target share of the population, and the share that the built people have."""

    attribute: str
    level: str
    target: float
    achieved: float


class Estimate(BaseModel):
    """A study's people, and what running it would cost."""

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
            text = file.read_text("utf-8")
            data = Document.parse(text, name).data
            found.append(Example(name=name, title=data["title"], kind=_kind_of(data), text=text))
        return found

    @routes.post("/studies/estimate")
    def estimate_study(study: Text) -> Estimate:
        """Builds the people, and gives the range of a run's prompts, tokens, time and cost. It spends nothing."""
        checked = served.study(study.text)
        with checked.locating():
            cost = estimate_cost(checked.settings)
            people = population_of(checked.settings)
        persona = people.persona.text(people.table.row(0, named=True))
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
        uploads = served.folder("uploads")
        with TemporaryDirectory(dir=uploads, prefix=".") as scratch:
            draft = Path(scratch, "draft")
            with draft.open("wb") as file:
                async for chunk in request.stream():
                    if file.tell() + len(chunk) > LARGEST_UPLOAD:
                        raise too_large
                    file.write(chunk)
            saved = draft.replace(_reserve_file(uploads, _safe_name(name)))
        return saved.relative_to(served.root).as_posix()

    return routes


def _kind_of(study: dict[str, Any]) -> str:
    """An example's label: the feature that it has as a top-level key, or else its worlds, or else "poll"."""
    for feature in FEATURES:
        if feature.name in study:
            return feature.name
    return " + ".join(study.get("worlds", ["poll"]))


def _safe_name(name: str) -> str:
    """A file name that has only plain characters, is short enough for any file system, and is not hidden."""
    plain = re.sub(r"[^\w.\- ]", "_", name)
    ending = plain.encode()[-150:].decode(errors="ignore")
    return ending.lstrip(". ") or "file"


def _reserve_file(folder: Path, name: str) -> Path:
    """Creates an empty file. If the name is taken, a number goes in front, since a file is read by its ending."""
    file = folder / name
    number = 1
    while file.exists() or file.is_symlink() or file.name == "run.json":
        number += 1
        file = folder / f"{number}-{name}"
    file.touch(exist_ok=False)
    return file
