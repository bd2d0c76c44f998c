"""The command that builds people, without running a study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from manyfolk.cli.app import Changes, app, resumable, say
from manyfolk.core.errors import InputError


@app.command()
def people(
    study: Annotated[str | None, typer.Argument(help="A study or an example. By default, US adults.")] = None,
    changes: Changes = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save them as .csv or .parquet.")] = None,
    posts: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Build a pool from this .jsonl or .csv of posts. --set then takes posts.KEY, model, budget and seed.",
        ),
    ] = None,
) -> None:
    """Build a study's population and show how it fits its margins, or build a pool from posts."""
    endings = (".parquet",) if posts else (".csv", ".parquet")
    # Checked now, since building people can take a while.
    if out and (out.suffix not in endings or out.exists() or not out.parent.is_dir()):
        raise InputError(f"--out {out}: give a new name that ends in {' or '.join(endings)}, in a folder that exists.")
    if posts:
        _from_posts(posts, study, changes or (), out)
    else:
        _from_study(study, changes or (), out)


def _from_study(study: str | None, changes: Sequence[str], out: Path | None) -> None:
    from manyfolk.cli.population import save_people, show_population
    from manyfolk.engine.planning.used_columns import used_columns
    from manyfolk.people.build import build_population
    from manyfolk.study.study import CheckedStudy

    checked = CheckedStudy.load(study or {}, assignments=changes, people_only=True)
    with checked.locating():
        population = build_population(checked.settings.people, checked.settings.seed)
    if out:
        save_people(population, out, used_columns(checked.settings))
    show_population(population)


def _from_posts(posts: Path, study: str | None, changes: Sequence[str], out: Path | None) -> None:
    from manyfolk.cli.population import show_population
    from manyfolk.core.progress import Progress
    from manyfolk.people.pool import save_pool
    from manyfolk.people.population import Population
    from manyfolk.pools.from_posts import pool_from_posts
    from manyfolk.study.posts import CheckedPosts

    checked = CheckedPosts.load(study, changes)
    with resumable(), checked.locating():
        table, about = pool_from_posts(posts, checked.posts, checked.study.settings, Progress(True))
    if out:
        save_pool(table, about, out)
    show_population(Population(table, about.describe, table, about.name, notes=about.notes))
    say(f"Model-labelled, and not checked against the truth: {', '.join(about.model_labelled)}.")
