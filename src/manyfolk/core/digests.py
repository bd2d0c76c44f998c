"""Hashes of input files, which identify a file by its contents and not by its path."""

import hashlib
from pathlib import Path


def file_digest(path: Path) -> str:
    """The SHA-256 of a file. A folder is a GTFS feed, whose tables may lie in a folder inside it."""
    if path.is_dir():
        tables = sorted([*path.glob("*.txt"), *path.glob("*/*.txt")])
        return hashlib.sha256("".join(table.name + file_digest(table) for table in tables).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
