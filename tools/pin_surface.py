"""Adds what is new in the public surface to tests/release/surface.txt. It never takes a line out.

Usage: python tools/pin_surface.py
"""

import inspect
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from study_keys import Schema, block_of
from typer.main import get_command

import manyfolk
from manyfolk.cli.app import app
from manyfolk.engine.cost import Cost
from manyfolk.engine.planning.parameter_groups import every_group
from manyfolk.engine.settings.parameters import list_parameters
from manyfolk.features.economy import settings as economy
from manyfolk.features.registry import FEATURES
from manyfolk.features.social import settings as social
from manyfolk.features.town import settings as town
from manyfolk.interviews.talk import Conversation, GroupConversation
from manyfolk.people.posts.settings import PostsSettings
from manyfolk.study.schema import TABLES, JoinedStudy
from manyfolk.study.study import example_files
from manyfolk.web.app import create_app
from manyfolk.web.served import Served

ROOT = Path(__file__).parents[1]
SNAPSHOT = ROOT / "tests" / "release" / "surface.txt"
Named = Iterator[tuple[str, str]]
"""Lines of the surface, each after the word that the manual must show for it to be promised."""
_ON_LIFE = {"size", "people", "now", "hours", "columns", "shared", "random", "choose", "tell", "measure", "record"}
"""Its other names are internal."""


def surface() -> set[str]:
    """One promise to a line, so that an addition changes no other line. Only what the manual shows is promised."""
    # The generated reference, `--help` and openapi.json show every key, parameter, flag and route.
    generated = {line for lines in (_commands, _keys, _parameters, _routes) for line in lines()}
    shown = _shown_in_the_manual()
    named = (pair for lines in (_python, _life, _tables, _names) for pair in lines())
    return generated | {line for name, line in named if name in shown}


def _shown_in_the_manual() -> set[str]:
    """Every word that the manual sets as code. `attitude_X` stands for each of the town's behaviours."""
    manual = "\n".join(page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")))
    words = set(re.findall(r"[\w-]+", " ".join(re.findall(r"```.*?```|`[^`\n]*`", manual, re.S))))
    return words | {word[:-1] + own for word in words if word.endswith("_X") for own in town.BEHAVIOURS}


def pinned() -> set[str]:
    return set(SNAPSHOT.read_text("utf-8").splitlines())


def _commands() -> Iterator[str]:
    group: Any = get_command(app)
    for name, command in {"manyfolk": group, **group.commands}.items():
        yield f"command {name}"
        arguments = [given for given in command.params if given.param_type_name == "argument"]
        for given in command.params:
            called = f"argument {arguments.index(given) + 1}" if given in arguments else " ".join(given.opts)
            many = ", repeated" * (given.multiple or given.nargs == -1)
            yield f"command {name} {called}{many}{_default(given.required, given.default)}"


def _keys() -> Iterator[str]:
    for block in (*block_of(JoinedStudy).with_inner(), block_of(PostsSettings, "posts")):
        for key in block.keys:
            name = f"{block.place}.{key.name}".lstrip(".")
            for form in key.forms:
                yield f"key {name}: {form.replace('BLOCK', 'keys')}{_default(key.required, key.default)}"


def _python() -> Named:
    yield from ((name, f"python {name}") for name in manyfolk.__all__)
    yield from ((field.name, f"python Study.estimate().{field.name}") for field in fields(Cost))
    for kind in (manyfolk.Study, manyfolk.Run, manyfolk.parameter, manyfolk.Section):
        yield from _arguments(kind.__name__, kind)
    yield from list(_arguments("Table", manyfolk.Table))[:2]
    for kind in (manyfolk.Study, manyfolk.Run, manyfolk.World, Conversation, GroupConversation):
        yield from _members(kind.__name__, kind, [name for name in vars(kind) if not name.startswith("_")])


def _life() -> Named:
    """As a world of one's own is given it."""
    lives: list[manyfolk.Life] = []
    world = SimpleNamespace(start=lives.append, act=id, settle=id)
    manyfolk.Study(
        {"model": "none", "people": {"size": 10}, "timeline": [{"live": "1 hour"}]}, worlds=[world]
    ).estimate()
    yield from _members("Life", lives[0], _ON_LIFE.intersection(dir(lives[0])))
    yield from ((column, f"table people.{column}, of us-adults") for column in lives[0].people.columns)


def _members(title: str, owner: object, names: Iterable[str]) -> Named:
    for name in names:
        yield name, f"python {title}.{name}"
        if callable(member := getattr(owner, name)):
            yield from _arguments(f"{title}.{name}", member)


def _arguments(name: str, function: Callable[..., Any]) -> Named:
    arguments = [given for given in inspect.signature(function).parameters.values() if given.name != "self"]
    for number, given in enumerate(arguments, start=1):
        place = "keyword" if given.kind == given.KEYWORD_ONLY else f"argument {number}"
        shown = given.name if place == "keyword" else name.rpartition(".")[2]
        yield shown, f"python {name} {place}: {given.name}{_default(given.default is given.empty, given.default)}"


def _tables() -> Named:
    for table in TABLES:
        if not table.internal:
            for name, kind in table.columns.items():
                yield name, f"table {table.name}.{name}: {kind.base_type()}"


def _parameters() -> Iterator[str]:
    yield from (f"parameter {own.name}: {own.declared.unit}" for own in list_parameters(every_group(FEATURES)))


def _names() -> Named:
    yield from ((name, f"example {name}") for name in example_files())
    yield from ((name, f"world economy series {name}") for name in economy.SERIES)
    for world, names in {"town": town, "social": social, "economy": economy}.items():
        yield from ((name, f"world {world} measure {name}") for name in names.MEASURES)
        yield from ((name, f"world {world} state {name}") for name in names.STATES)


def _routes() -> Iterator[str]:
    described = create_app(Served(Path())).openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            name = f"route {path} {method.upper()}"
            yield name
            for given in [given for given in route.get("parameters", ()) if given["in"] == "query"]:
                yield from _fields(f"{name} ?{given['name']}", given["schema"])
            parts = {"takes": route.get("requestBody", {})}
            parts |= {f"gives {status}": part for status, part in route["responses"].items() if status != "4XX"}
            for what, part in parts.items():
                for content in part.get("content", {}).values():
                    yield from _fields(f"{name} {what}", content["schema"])
    for name, schema in described["components"]["schemas"].items():
        for field, inner in schema["properties"].items():
            needed = " (required)" * (field in schema.get("required", ()))
            yield from (line + needed for line in _fields(f"route body {name}.{field}", inner))


def _fields(name: str, schema: Schema) -> Iterator[str]:
    for choice in [choice for choice in schema.get("anyOf", [schema]) if choice.get("type") != "null"]:
        if "items" in choice:
            yield from _fields(f"{name}[]", choice["items"])
        else:
            kind = re.sub(".*/", "", choice.get("$ref", choice.get("type", "any")))
            yield from (f"{name}: {value}" for value in choice.get("enum", [kind]))


def _default(required: bool, default: Any) -> str:
    if required:
        return " (required)"
    return "" if default in (None, [], ()) else f" = {json.dumps(default, default=str)}"


if __name__ == "__main__":
    now, before = surface(), pinned() if SNAPSHOT.exists() else set()
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(now | before)), "utf-8")
    print(f"Added {len(now - before)} lines.")
    if lost := sorted(before - now):
        sys.exit("\n".join(["These are promised, and have been removed or changed:", *lost]))
