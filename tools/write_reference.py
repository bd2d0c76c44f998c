"""Writes the study reference and the editors' JSON Schema from the settings classes, and the parameters' page.

Usage: python tools/write_reference.py
"""

import json
import re
from pathlib import Path
from typing import Any

from study_keys import Block, Key, PlainSchema, Schema, block_of

from manyfolk.engine.planning.parameter_groups import every_group
from manyfolk.engine.settings.parameters import list_parameters
from manyfolk.features.registry import FEATURES
from manyfolk.people.posts.settings import PostsSettings
from manyfolk.study.schema import JoinedStudy

DOCS = Path(__file__).parents[1] / "docs"
OPENING = """\
<!-- Written by tools/write_reference.py. Edit the docstrings of the settings classes, and run it again. -->
# Study keys

A study is one YAML file, which needs at least `questions`, an `election` or `worlds`. In the headings below, `NAME` is
a name that you choose, and `[]` is an item of a list.

File paths are relative to the study file, even in `--set`. For an example, they are relative to the current folder.
Values are read as you typed them, so `No`, `08` and `1:30` need no quotes. Put quotes around text that has a colon, or
that has a comma inside brackets. Most lists with only one item need no brackets.

An editor that uses the YAML language server can complete and check a study. Copy
[study.schema.json](../study.schema.json) beside your study, and begin the study with
`# yaml-language-server: $schema=study.schema.json`.
"""
NOTES = {
    "posts": "These keys are not part of a study. Give them with `--set` when you "
    "[build a pool from posts](../how-to/build-a-pool-from-posts.md).\n\n"
}


def reference() -> str:
    blocks = [*block_of(JoinedStudy).with_inner(), block_of(PostsSettings, "posts")]
    # A block whose keys an earlier one has too is shown there.
    homes = {block.place: next(own.place for own in blocks if _contents(block) <= _contents(own)) for block in blocks}
    sections = [OPENING]
    for block in [block for block in blocks if homes[block.place] == block.place]:
        rows = [_row(key, homes[key.block.place] if key.block else "") for key in block.keys]
        heading = f"## {f'`{block.place}`' if block.place else 'The study'}\n\n{NOTES.get(block.place, '')}"
        sections.append(f"{heading}| key | value | default | meaning |\n|---|---|---|---|\n{''.join(rows)}")
    return "\n".join(sections)


def _contents(block: Block) -> set[tuple[str, str]]:
    return {(key.name, key.meaning) for key in block.keys}


def _row(key: Key, home: str) -> str:
    anchor = re.sub(r"\W", "", home).lower()
    value = ", ".join(key.forms).replace("BLOCK", f"[keys](#{anchor})")
    value = re.sub(r"(?<=`), list of ", ", ", value).replace(" up to ", " to " if " from " in value else " up to ")
    written = json.dumps(key.default).replace('"', "")
    default = "required" if key.required else "" if key.default in (None, []) else f"`{written}`"
    return f"| `{key.name}` | {value} | {default} | {key.meaning} |\n"


class EditorSchema(PlainSchema):
    """Editors read YAML's own types, where a study takes each word as typed, and has short forms."""

    def str_schema(self, schema: Any) -> Schema:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def int_schema(self, schema: Any) -> Schema:
        return _or_swept(super().int_schema(schema))

    def float_schema(self, schema: Any) -> Schema:
        return _or_swept(super().float_schema(schema))

    def function_before_schema(self, schema: Any) -> Schema:
        """A short form is of another type than the long one, and only manyfolk itself can check it."""
        long = super().function_before_schema(schema)
        kind = long.get("type", "object")
        return {"anyOf": [long, {"not": {"type": kind[0] if isinstance(kind, list) else kind}}]}


def _or_swept(number: Schema) -> Schema:
    """A sweep's `{name}` may stand for a number."""
    return number | {"type": [number["type"], "string"], "pattern": r"^\{.+\}$"}


def editor_schema() -> str:
    schema = JoinedStudy.model_json_schema(schema_generator=EditorSchema)
    about = {"$schema": EditorSchema.schema_dialect, "title": "A manyfolk study"}
    return json.dumps(about | schema | about, indent=1, ensure_ascii=False) + "\n"


PARAMETERS = """\
<!-- Written by tools/write_reference.py. Edit the parameters.py of each folder, and run it again. -->
# Parameters

These numbers set the size and the speed of people's responses. A study can
[set or sweep](../how-to/sweep-values-and-parameters.md) any of them, and `manyfolk parameters` lists them.

Those marked **assumed** were chosen without data, and the others were set to the source that is named. Each plausible
range is a judgement. With several replicates, each draws from those ranges the parameters that carry the study's
treatments, unless the study sets them.

A `share` runs from 0 to 1, and a `weight` multiplies a response. An event's importance decides how long a person
remembers it. A quantity with a lag of *n* months closes one *n*th of the gap to its target each month.
"""


def parameters() -> str:
    sections = [PARAMETERS]
    for prefix, group in every_group(FEATURES).items():
        rows = []
        for own in list_parameters({prefix: group}):
            declared = own.declared
            meaning = declared.meaning if declared.by_arm else f"{declared.meaning} All arms share it."
            cells = (f"`{own.name}`", f"{own.value:g}", declared.unit, declared.span, declared.source, meaning)
            rows.append(f"| {' | '.join(cells)} |\n")
        header = "| parameter | default | unit | plausible | source | meaning |\n|---|--:|---|---|---|---|\n"
        sections.append(f"## `{prefix}`\n\n{group.__doc__}\n\n{header}{''.join(rows)}")
    return "\n".join(sections)


WRITERS = {
    DOCS / "reference" / "parameters.md": parameters,
    DOCS / "reference" / "study-keys.md": reference,
    DOCS / "study.schema.json": editor_schema,
}

if __name__ == "__main__":
    for file, write in WRITERS.items():
        file.write_text(write(), "utf-8")
