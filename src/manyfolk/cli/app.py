"""The command group, and what its commands share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from manyfolk.core.errors import RunStopped
from manyfolk.core.terminal import printable

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or an example's name.")]
RunPath = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a study key, such as people.size=5000.")
]
Keys = Annotated[
    list[str] | None,
    typer.Option("--key", metavar="VARIABLE=URL", help="Let this API key go to this server, from now on."),
]


def _show_version(asked: bool) -> None:
    if asked:
        say(f"manyfolk {version('manyfolk')}")
        raise typer.Exit


@app.callback()
def _manyfolk(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Ask a simulated population, and learn how far to trust the answer."""


@contextmanager
def resumable() -> Iterator[None]:
    """Adds advice on resuming to the message of a run that stops, or that Ctrl-C interrupts."""
    try:
        yield
    except (RunStopped, KeyboardInterrupt) as stop:
        advice = "Run the same command again to go on: no answer already given is asked for twice."
        raise RunStopped(f"{stop} {advice}".strip()) from None


def say(text: str = "") -> None:
    """Prints text with its control characters made harmless."""
    print(printable(text))


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """Prints a table whose first `text_columns` are aligned left, and whose other columns hold numbers."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(name, justify="left" if place < text_columns else "right") for place, name in enumerate(header)]
    columns[0].no_wrap = True  # The first column has the names, which are of no use cut short.
    table = Table(*columns, box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 400  # A script reads a row from each line.
    console.print(table)
