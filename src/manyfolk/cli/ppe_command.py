"""The command that runs the PPE benchmark."""

from pathlib import Path
from typing import Annotated

import typer

from manyfolk.cli.app import app, resumable, say
from manyfolk.core.errors import InputError


@app.command()
def ppe(
    questions: Annotated[Path, typer.Argument(metavar="QUESTIONS", help="PPE's JSON file of questions.")],
    respondents: Annotated[Path, typer.Argument(metavar="RESPONDENTS", help="The ANES respondents, one in each row.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Save every score there, as CSV.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change model, correct, raw, seed, surrogate or budget."),
    ] = None,
) -> None:
    """Run ElectionSim's PPE benchmark, voter by voter and state by state."""
    from manyfolk.cli.ppe_tables import show_inputs, show_results
    from manyfolk.core.progress import Progress
    from manyfolk.evaluation.ppe.benchmark import Benchmark
    from manyfolk.store.export import write_csv

    benchmark = Benchmark(questions, respondents, changes or ())
    try:
        if out:
            out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}. Choose another folder.") from None
    show_inputs(benchmark)
    with resumable():
        results = benchmark.run(Progress(True))
    show_results(benchmark, results)
    if out:
        for name, table in vars(results).items():
            if table is not None:
                write_csv(table, out / f"{name}.csv")
        say(f"\nScores: {out.resolve()}")
