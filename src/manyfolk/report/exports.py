"""Exports a run: its tables, or a format that one of its features writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from manyfolk.core.errors import InputError, suggest
from manyfolk.engine.feature import Feature
from manyfolk.engine.results.run import FinishedRun
from manyfolk.store.export import FORMATS, export, writing_into


def export_run(run: FinishedRun, to: Path, kind: str, tables: Sequence[str] = ()) -> list[Path]:
    features: list[Feature[Any]] = [feature(run.study) for feature in run.study.registry]
    writers = {name: feature for feature in features for name in feature.formats}
    if kind in FORMATS:
        files = export(run.folder, to, kind, tables)
        # A feature may add a file of its own to a whole export.
        with writing_into(to):
            adds = not tables and kind in writers and writers[kind].is_used()
            return files + (writers[kind].export(run, kind, to) if adds else [])
    if kind not in writers:
        raise InputError(f"There is no format {kind!r}. {suggest(kind, list(dict.fromkeys([*FORMATS, *writers])))}")
    if tables:
        raise InputError(f"The format {kind} has its own files. Leave out the tables' names.")
    if not writers[kind].is_used():
        raise InputError(f"The format {kind} is for a run with a {writers[kind].name}, and this one has none.")
    with writing_into(to):
        return writers[kind].export(run, kind, to)
