"""The command that builds people, without running a study."""

from pathlib import Path
from typing import Annotated

import typer

from manyfolk.cli.app import Changes, app


@app.command()
def people(
    study: Annotated[str | None, typer.Argument(help="A study or an example. By default, US adults.")] = None,
    changes: Changes = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save them as .csv or .parquet.")] = None,
) -> None:
    """Build a study's population, and show how it fits its margins."""
    from manyfolk.cli.population import save_people, show_population
    from manyfolk.people.build import build_population
    from manyfolk.study.study import CheckedStudy

    checked = CheckedStudy.load(study or {}, assignments=changes or (), people_only=True)
    with checked.locating():
        population = build_population(checked.settings.people, checked.settings.seed)
    if out:
        save_people(population, out)
    show_population(population)
