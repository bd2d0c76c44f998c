"""Changes one key of a study's YAML, and keeps its comments and its layout."""

import json
import os
from functools import reduce
from io import StringIO
from operator import getitem
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from manyfolk.core.errors import InputError, Key
from manyfolk.engine.settings.study import StudySettings
from manyfolk.study.document import Document


class _TextResolver(VersionedResolver):
    """A YAML resolver that reads every plain scalar as text, so that +5 and 08 are written back as they were."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and value not in ("", "null", "~"):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


def edited(text: str, key: Key, value: Any, rename: str | None = None, move_to: int | None = None) -> str:
    """The text with a key set or renamed, or with an item moved within its list.

    None removes the key, and the place after a list's end adds to the list.
    """
    Document.parse(text, "the study")  # This enforces the size limits, and explains a syntax error.
    try:
        top = _yaml().load(text) or CommentedMap()
        if move_to is None:
            _change(top, key, _as_nodes(value), rename)
        else:
            items: Any = reduce(getitem, key[:-1], top)
            items.insert(move_to, items.pop(key[-1]))
    except (YAMLError, LookupError, TypeError, ValueError, AttributeError):
        raise InputError("The form cannot change this, as it is written. Edit it in the study file.", key) from None
    return _written(top)


def as_yaml(study: StudySettings, folder: Path) -> str:
    """A study in YAML, without its defaults, and with its paths relative to the folder."""
    opening_of_paths = json.dumps(f"{folder}{os.sep}", ensure_ascii=False).removesuffix('"')
    text = study.model_dump_json(exclude_defaults=True).replace(opening_of_paths, '"')
    return _written(_as_nodes({"format": study.format} | json.loads(text)))


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver = _TextResolver
    yaml.width = 4096
    yaml.preserve_quotes = True
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _written(top: Any) -> str:
    written = StringIO()
    _yaml().dump(top, written)
    return written.getvalue()


def _change(parent: Any, key: Key, value: Any, rename: str | None) -> None:
    part: Any
    part, *deeper = key
    if deeper:
        child = parent.get(part) if isinstance(parent, dict) else parent[part]
        if not isinstance(child, dict | list):
            if value is None and not rename:
                return  # There is nothing to remove.
            child = parent[part] = CommentedSeq() if isinstance(deeper[0], int) else CommentedMap()
        _change(child, tuple(deeper), value, rename)
    elif rename:
        if rename in parent:
            raise InputError(f"{rename!r} is taken. Give another name.", key)
        parent.insert(list(parent).index(part), rename, parent.pop(part))
    elif value is None:
        if isinstance(parent, list) or part in parent:
            del parent[part]
    elif isinstance(parent, list) and part == len(parent):
        parent.append(value)
    else:
        parent[part] = value


def _as_nodes(value: Any) -> Any:
    """A value as ruamel's nodes, in which a list that holds no mapping stays on one line."""
    if isinstance(value, dict):
        return CommentedMap({name: _as_nodes(inner) for name, inner in value.items()})
    if isinstance(value, list):
        items = CommentedSeq(map(_as_nodes, value))
        if not any(isinstance(inner, dict) for inner in value):
            items.fa.set_flow_style()
        return items
    return value if value is None else str(value)
