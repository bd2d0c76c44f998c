"""What the scripts that make the package's data share: the source files, in the labels of us-adults."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from manyfolk.people.align import align
from manyfolk.people.files import read_table
from manyfolk.people.vocabulary import LEVELS, level_column

PACKAGE_DATA = Path(__file__).parents[1] / "src" / "manyfolk" / "data"
CES_CREDIT = (
    "Cooperative Election Study (S. Ansolabehere, B. Schaffner and colleagues; fielded by YouGov), "
    "Harvard Dataverse, CC0."
)


def read_aligned(path: Path, keep: Sequence[str] = ()) -> pl.DataFrame:
    """The attributes of us-adults that a file gives, and the columns in `keep` under the name `raw_NAME`."""
    raw = read_table(path, key=())
    longest = max(map(len, LEVELS.values()))
    levels = pl.DataFrame(level_column(name).extend_constant(None, longest - len(LEVELS[name])) for name in LEVELS)
    return align(raw, levels, list(LEVELS))[0].with_columns(raw[name].alias(f"raw_{name}") for name in keep)


def save_summaries(summaries: Mapping[str, object], name: str) -> None:
    """As JSON, with each innermost list on one line."""
    text = re.sub(r"\[[-\d.e,\s]+\]", lambda row: "".join(row[0].split()), json.dumps(summaries, indent=1))
    (PACKAGE_DATA / name).write_text(text + "\n", encoding="utf-8")
