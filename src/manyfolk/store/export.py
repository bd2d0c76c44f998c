"""A run's tables as files for other programs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unicodedata import normalize

import polars as pl
from polars import selectors

from manyfolk.core.errors import InputError, suggest
from manyfolk.store.run_folder import RunFolder

FORMATS = ("csv", "xlsx", "dta")
_EXCEL_ROWS = 1_048_575
_STATA_WORD = re.compile(
    r"byte|double|float|if|in|int|long|using|with|str(L|\d+)|_(all|b|coef|cons|n|N|pi|pred|rc|skip)"
)
_SPSS_WORD = re.compile(r"(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with")
_LONGEST_LABEL = {".dta": 80, ".sav": 120}


def export(folder: RunFolder, to: Path, kind: str, names: Sequence[str] = ()) -> list[Path]:
    """Writes one file for each table into the folder `to`. By default, bulky and internal tables are left out."""
    if kind not in FORMATS:
        raise InputError(f"There is no format {kind!r}. {suggest(kind, FORMATS)}")
    usual = [table.name for table in folder.tables.values() if not (table.bulky or table.internal)]
    tables = {name: folder.table(name) for name in names or usual}
    tables = {name: flat(table) for name, table in tables.items() if names or table.height}
    long = [name for name, table in tables.items() if table.height > _EXCEL_ROWS]
    if kind == "xlsx" and long:
        raise InputError(
            f"{long[0]} has more rows than a worksheet holds. Export it as csv or dta, or name the others."
        )
    write = {"csv": write_csv, "xlsx": _write_xlsx, "dta": write_labelled}[kind]
    with writing_into(to):
        return [write(table, to / f"{name}.{kind}") for name, table in tables.items()]


@contextmanager
def writing_into(to: Path) -> Iterator[None]:
    try:
        to.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"{to} cannot be written: {error}. Choose another folder.") from None


def flat(table: pl.DataFrame) -> pl.DataFrame:
    """The table with categories as text, and lists as text joined by bars."""
    lists = selectors.list().cast(pl.List(pl.String)).list.join(" | ")
    return table.with_columns(lists, (selectors.categorical() | selectors.enum()).cast(pl.String))


def write_csv(table: pl.DataFrame, path: Path) -> Path:
    """Writes a table as CSV that is safe to open in a spreadsheet."""

    def inert(text: pl.Expr) -> pl.Expr:
        """Escapes text that starts like a formula, which a spreadsheet would run."""
        formula = text.str.contains(r"^(\s*[=+\-@]|[\t\r])") & text.cast(pl.Float64, strict=False).is_null()
        # Where the separator is a semicolon, it starts a new cell after each of those too.
        return pl.when(formula).then("'" + text).otherwise(text).str.replace_all(r";([=+\-@])", ";'$1")

    header = pl.select(inert(pl.lit(pl.Series(table.columns)))).to_series()
    texts = [inert(pl.col(name)).alias(name) for name in table.select(selectors.string()).columns]
    table.with_columns(texts).rename(dict(zip(table.columns, header, strict=True))).write_csv(path)
    return path


def _write_xlsx(table: pl.DataFrame, path: Path) -> Path:
    from xlsxwriter import Workbook

    with path.open("wb") as file, Workbook(file, {"nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet(path.stem)
        # With `strings_to_formulas` off, some versions of XlsxWriter still take {=...} for a formula.
        sheet.add_write_handler(str, type(sheet).write_string)
        table.write_excel(
            workbook, sheet, column_formats={selectors.numeric(): "General"}, autofit=table.height < 10_000
        )
    return path


def write_labelled(
    table: pl.DataFrame, path: Path, titles: Mapping[str, str] = {}, codes: Mapping[str, Mapping[int, str]] = {}
) -> Path:
    """Writes a file for Stata, or for SPSS if it is named .sav. `titles` label columns, and `codes` their values."""
    import pyreadstat

    names: list[str] = []
    for column in table.columns:
        name = re.sub(r"\W|^(?=\d)", "_", normalize("NFKC", column))[:28].encode()[:56].decode(errors="ignore")
        name = f"v{name}"[:28] if path.suffix == ".sav" and name.startswith("_") else name
        name = f"{name}_" if (_SPSS_WORD if path.suffix == ".sav" else _STATA_WORD).fullmatch(name) else name
        names.append(f"{name}_{len(names)}"[-32:] if name.casefold() in map(str.casefold, names) else name)
    renamed = dict(zip(table.columns, names, strict=True))
    table = table.with_columns(selectors.boolean().cast(pl.Int32), selectors.float().cast(pl.Float64))
    table = table.with_columns(selectors.float().replace([float("inf"), -float("inf")], None))
    # Neither program has a missing text but the empty one.
    table = table.with_columns(selectors.string().fill_null("")).rename(renamed)

    def short(label: str) -> str:
        return " ".join(label.split()).encode()[: _LONGEST_LABEL[path.suffix]].decode(errors="ignore")

    labels: dict[str, Any] = {
        "column_labels": [short(titles.get(column, column)) for column in renamed],
        "variable_value_labels": {
            renamed[name]: {code: short(label) for code, label in own.items()} for name, own in codes.items()
        },
    }
    if path.suffix == ".sav":
        pyreadstat.write_sav(table, path, **labels)
    else:
        # Only Stata/MP opens the format of later versions.
        pyreadstat.write_dta(table, path, version=14, **labels)
    return path
