"""DataFrames in place of a study's files of people and of humans."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from manyfolk.core.errors import InputError

_BLOCKS = ("people", "humans")


class SavedFrames:
    """Saves a study's DataFrames in a private folder, which lasts as long as this does."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None
        self._paths: dict[int, Path] = {}

    def in_place(self, keys: Mapping[str, Any], block: str = "") -> dict[str, Any]:
        """The keys, which may be dotted, with the path of a file for each DataFrame."""
        found = dict(keys)
        for key, value in keys.items():
            name = f"{block}.{key}" if block else str(key)
            if name in _BLOCKS and isinstance(value, Mapping):
                found[key] = self.in_place(value, name)
            elif type(value).__name__ == "DataFrame":
                if name.removesuffix(".from") not in _BLOCKS:
                    raise InputError(f"A DataFrame can stand for `people` or for `humans`, and not for `{name}`.")
                path = self._saved(value, name.removesuffix(".from"))
                found[key] = {"from": path} if name in _BLOCKS else path
        return found

    def _saved(self, frame: Any, name: str) -> Path:
        """One frame is one file, so that humans who are the people share their weights and names."""
        if id(frame) not in self._paths:
            self._folder = self._folder or TemporaryDirectory(prefix="manyfolk-")
            path = Path(self._folder.name, f"{name}.parquet")
            try:
                (frame if isinstance(frame, pl.DataFrame) else _from_pandas(frame)).write_parquet(path)
            except (ValueError, TypeError, pl.exceptions.PolarsError) as error:
                raise InputError(
                    f"The DataFrame of {name} cannot be read. Give each column one type. ({error})"
                ) from None
            self._paths[id(frame)] = path
        return self._paths[id(frame)]


def _from_pandas(frame: Any) -> pl.DataFrame:
    table = pl.from_pandas(frame.rename(columns=str))
    ordered = {str(name): kind.categories for name, kind in frame.dtypes.items() if getattr(kind, "ordered", False)}
    return table.with_columns(
        pl.col(name).cast(pl.String).cast(pl.Enum(map(str, own))) for name, own in ordered.items()
    )
