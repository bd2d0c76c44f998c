"""A post's fields, which may lie inside each other in JSON, or inside a table's cell."""

import ast
import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

FieldPath = tuple[str, ...]
"""The path to a nested field, such as ("user", "screen_name")."""


def json_object(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def json_post(line: str) -> dict[str, Any] | None:
    """The post on a line of JSON, or None.

    Reddit's API and Twitter's stream put a post's fields inside `data`, so those are copied to the top level.
    """
    post = json_object(line)
    return post["data"] | post if post and isinstance(post.get("data"), dict) else post


def paths_in(post: Mapping[str, Any], depth: int = 4) -> Iterator[FieldPath]:
    """Yields the path to each piece of text or whole number in a post."""
    for name, value in post.items():
        if isinstance(value, str | int):
            yield (name,)
        elif isinstance(value, dict) and depth:
            yield from ((name, *path) for path in paths_in(value, depth - 1))


def value_at(post: Any, path: FieldPath) -> str:
    """The field as text, which is empty if the post lacks it."""
    for name in path:
        if isinstance(post, str) and post.startswith("{"):
            post = object_in_cell(post)
        post = post.get(name) if isinstance(post, dict) else None
    return str(post) if isinstance(post, str | int) else ""


@lru_cache(maxsize=8)
def object_in_cell(cell: str) -> dict[str, Any] | None:
    """An object that was saved in one cell, as JSON or as pandas writes it."""
    try:
        value = json_object(cell) or ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, dict) else None
