"""A pool: people saved in one Parquet file, whose metadata says what a study needs to know of them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from pydantic import TypeAdapter

from manyfolk.core.errors import InputError
from manyfolk.core.reading import reading
from manyfolk.people.files import read_parquet

FORMAT = 1
_METADATA = "manyfolk.pool"
_KEY = ("people", "from")


@dataclass(frozen=True)
class PoolAbout:
    """The metadata that is saved with a pool."""

    name: str
    """Words for the people, to follow their number: "US adults"."""
    describe: tuple[str, ...]
    """The attributes that the model is told, the most telling last."""
    notes: tuple[str, ...] = ()
    synthetic: bool = False
    """Whether the people were made to match a population, so that margins are a what-if and not a correction."""
    model_labelled: tuple[str, ...] = ()
    """The attributes that a model inferred."""


def save_pool(table: pl.DataFrame, about: PoolAbout, file: Path) -> None:
    """Saves `weight` and the attributes. The file appears only once it is whole, and never replaces another."""
    if not _is_parquet(file):
        raise InputError(f"{file} was not written: a pool's name ends in .parquet.")
    if fault := _fault(table, about):
        raise InputError(f"{file} was not written: {fault}.")
    metadata = {_METADATA: json.dumps({"format": FORMAT} | asdict(about))}
    try:
        with TemporaryDirectory(prefix=".pool-", dir=file.parent) as folder:
            partial = Path(folder, "partial")
            table.write_parquet(partial, metadata=metadata)
            file.touch(exist_ok=False)  # Claims the name, since a rename would overwrite.
            partial.replace(file)
    except (OSError, pl.exceptions.ComputeError) as error:  # The second is how Polars reports a full disk.
        why = getattr(error, "strerror", None) or error
        raise InputError(f"{file} was not written: {why}. Give another name or place.") from None


def pool_about(file: Path) -> PoolAbout | None:
    """A pool's metadata, or None if the file is not a pool."""
    if not _is_parquet(file) or not file.is_file():
        return None
    try:
        with file.open("rb") as opened:
            text = pl.read_parquet_metadata(opened).get(_METADATA)
        if text is None:
            return None
        saved = json.loads(text)
        if saved["format"] > FORMAT:
            message = f"{file.name} is a pool of format {saved['format']}, and this manyfolk reads format {FORMAT}."
            raise InputError(f"{message} Upgrade manyfolk.", _KEY)
        return TypeAdapter(PoolAbout).validate_python(saved)
    except (pl.exceptions.PolarsError, OSError, ValueError, KeyError, TypeError) as error:
        raise _unreadable(file, error) from error


def read_pool(file: Path, about: PoolAbout) -> pl.DataFrame:
    """A pool's table as it was saved, once it is checked against the pool's metadata."""
    with reading(file, _KEY):
        table = read_parquet(file)
    if fault := _fault(table, about):
        raise InputError(f"{file.name} has changed since it was saved: {fault}. Save the pool again.", _KEY)
    return table


def _is_parquet(file: Path) -> bool:
    return file.suffix.casefold() == ".parquet"


def _unreadable(file: Path, error: Exception) -> InputError:
    return InputError(f"{file.name} cannot be read: save it again as Parquet. ({str(error).splitlines()[0]})", _KEY)


def _fault(table: pl.DataFrame, about: PoolAbout) -> str | None:
    """Why a table cannot be a pool with this metadata, or None if it can."""
    if absent := [name for name in ("weight", *about.describe, *about.model_labelled) if name not in table.columns]:
        return f"the people have no column {absent[0]!r}"
    if "person" in table.columns:
        return "the people have a column 'person', which each study numbers for itself"
    if table.is_empty():
        return "there are no people"
    weights = table["weight"]
    if not weights.dtype.is_numeric() or not ((weights > 0) & weights.is_finite()).fill_null(False).all():
        return "not every weight is a number above zero"
    return None
