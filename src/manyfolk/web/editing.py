"""Changes one key of a study's YAML, and keeps its comments and its layout."""

import json
import os
from io import StringIO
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


class _AsTyped(VersionedResolver):
    """Every plain scalar is text, as in a study, so that +5 and 08 are written back as they were."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and value not in ("", "null", "~"):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


def edited(text: str, key: Key, value: Any, rename: str | None = None) -> str:
    """A value of None removes the key. A place past a list's end adds to it."""
    Document.parse(text, "the study")  # It has the limits, and the clear messages.
    try:
        top = _yaml().load(text) or CommentedMap()
        _change(top, key, _laid_out(value), rename)
    except (YAMLError, LookupError, TypeError, ValueError, AttributeError):
        raise InputError("The form cannot change this, as it is written. Edit it in the study file.", key) from None
    return _written(top)


def as_yaml(study: StudySettings, folder: Path) -> str:
    """Without the defaults, and with paths from the folder."""
    text = study.model_dump_json(exclude_defaults=True).replace(
        json.dumps(f"{folder}{os.sep}", ensure_ascii=False)[:-1], '"'
    )
    return _written(_laid_out({"format": study.format} | json.loads(text)))


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver = _AsTyped
    yaml.width, yaml.preserve_quotes = 4096, True
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _written(top: Any) -> str:
    _yaml().dump(top, written := StringIO())
    return written.getvalue()


def _change(parent: Any, key: Key, value: Any, rename: str | None) -> None:
    part: Any
    part, *deeper = key
    if deeper:
        child = parent.get(part) if isinstance(parent, dict) else parent[part]
        if not isinstance(child, dict | list):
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


def _laid_out(value: Any) -> Any:
    """Lists of words stay on one line."""
    if isinstance(value, dict):
        return CommentedMap({name: _laid_out(inner) for name, inner in value.items()})
    if isinstance(value, list):
        words = CommentedSeq(map(_laid_out, value))
        if not any(isinstance(inner, dict) for inner in value):
            words.fa.set_flow_style()
        return words
    return value if value is None else str(value)
