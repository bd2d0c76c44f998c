"""A model's record on questions whose answers are known: the likely error for questions whose answers are not."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from manyfolk.core.folders import cache_folder

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "data" / "records"
Record = dict[str, Any]


def model_digest(identity: Mapping[str, str]) -> str:
    """What the files that `check-model` leaves in the cache folder are named by."""
    parts = [identity.get("server"), identity["name"]]
    if "served" in identity:
        parts.append(identity["served"])
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _file(identity: Mapping[str, str]) -> Path:
    return cache_folder() / f"record-{model_digest(identity)}.json"


def save_record(identity: Mapping[str, str], questions: list[dict[str, Any]]) -> Record:
    record = {"format": FORMAT, "model": identity["name"], "questions": questions}
    _file(identity).write_text(json.dumps(record, indent=2) + "\n", "utf-8")
    return record


def find_record(identity: Mapping[str, str]) -> Record | None:
    """The record that was made on this machine, or else one that ships with the package."""
    # A damaged record counts as none, and the report then says how to make it again.
    with suppress(FileNotFoundError, ValueError):
        return json.loads(_file(identity).read_bytes())
    if "server" in identity:
        return None
    shipped = [json.loads(file.read_bytes()) for file in SHIPPED.glob("*.json")]
    return next((record for record in shipped if record["model"] == identity["name"]), None)
