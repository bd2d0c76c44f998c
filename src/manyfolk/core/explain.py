"""Turns Pydantic's validation errors into sentences that say how to correct a study."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from manyfolk.core.errors import Key, suggest
from manyfolk.core.settings import Mistake

_MOST_SHOWN = 8
_SENTENCES = {
    "missing": "This is required.",
    "dict_type": "Give keys with values here, as `key: value`.",
    "model_type": "Give keys with values here, as `key: value`.",
    "tuple_type": "Give a list here, as [one, two].",
    "string_type": "Give text here. Put it in quotes if it has a colon or brackets.",
    "string_too_short": "This cannot be empty.",
    "int_parsing": "Give a whole number, in digits alone, such as 10000.",
    "float_parsing": "Give a number, with a point for decimals, such as 0.05.",
}


def explain(error: ValidationError, settings: type[BaseModel]) -> list[tuple[str, Key]]:
    """A sentence and a study key for each of the first few mistakes in a validation error."""
    findings = error.errors(include_url=False)
    # A misspelt key is also a missing one, and a bad item also shortens its list.
    misspelt = {finding["loc"][:-1] for finding in findings if finding["type"] == "extra_forbidden"}
    inside = {finding["loc"][:length] for finding in findings for length in range(len(finding["loc"]))}
    sentences = []
    for finding in findings:
        is_misspelt = finding["type"] == "missing" and finding["loc"][:-1] in misspelt
        if not is_misspelt and finding["loc"] not in inside:
            sentences.append(_sentence(finding, settings))
    return sentences[:_MOST_SHOWN]


def _sentence(finding: Any, settings: type[BaseModel]) -> tuple[str, Key]:
    key = tuple(part for part in finding["loc"] if part not in ("<name>", "<server>", "[key]"))
    kind, context = finding["type"], finding.get("ctx", {})
    if kind == "extra_forbidden":
        return f"There is no such key. {suggest(key[-1], _keys_at(settings, key[:-1]))}", key
    if kind == "literal_error":
        valid = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{finding['input']!r} is not allowed. {suggest(finding['input'], valid)}", key
    if isinstance(cause := context.get("error"), ValueError):
        return str(cause), (*key, *(cause.key if isinstance(cause, Mistake) else ()))
    if kind.startswith("date_"):
        return "Give a date as year, month and day, such as 2023-09-13.", key
    if kind == "too_short":
        return f"Give at least {context['min_length']} here.", key
    if kind == "string_too_long" or (kind == "too_long" and isinstance(finding["input"], str)):
        return f"This has over {context['max_length']:,} characters, which is the limit. Shorten it.", key
    if kind == "too_long":
        return f"Give at most {context['max_length']} here.", key
    return _SENTENCES.get(kind, finding["msg"].replace("Input should", "This should") + "."), key


def _keys_at(block: type[BaseModel], key: Key) -> list[str]:
    """The keys that are valid in the block at this place in a study."""
    named = False
    for part in key:
        if named or isinstance(part, int):
            named = False
            continue
        annotation = _fields(block)[part].annotation
        block = next(_blocks(annotation))
        named = getattr(annotation, "__origin__", None) is dict  # The next part is then a name of the user's own.
    return list(_fields(block))


def _fields(block: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field for name, field in block.model_fields.items()}


def _blocks(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _blocks(argument)
