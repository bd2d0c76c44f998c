"""Commands that start from a finished run."""

import sys
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from manyfolk.cli.app import RunPath, app, say

PersonNumber = Annotated[int, typer.Option("--person", help="Their number in the table `people`.")]
Arm = Annotated[str | None, typer.Option(help="By default, the first arm.")]
Replicate = Annotated[int, typer.Option(help="Counted from 0.")]


@app.command()
def query(run: RunPath, sql: Annotated[str, typer.Argument(help="A DuckDB SELECT over the run's tables.")]) -> None:
    """Query a run's tables, and print CSV."""
    from manyfolk.store.query import query
    from manyfolk.store.run_folder import RunFolder

    sys.stdout.buffer.write(query(RunFolder.finished(run), sql, flat=True).write_csv().encode())


@app.command()
def report(run: RunPath) -> None:
    """Write a run's report again, from its tables."""
    from manyfolk.report.page import write_report
    from manyfolk.store.run_folder import RunFolder

    say(f"Report: {write_report(RunFolder.finished(run)).resolve()}")


@app.command()
def export(
    run: RunPath,
    tables: Annotated[list[str] | None, typer.Argument(help="By default, all but probabilities and prompts.")] = None,
    kind: Annotated[str, typer.Option("--format", metavar="csv|xlsx|dta")] = "csv",
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, RUN/export.")] = None,
) -> None:
    """Save a run's tables for a spreadsheet or for Stata."""
    from manyfolk.store.export import export
    from manyfolk.store.run_folder import RunFolder

    for file in export(RunFolder.finished(run), out or run / "export", kind, tables or ()):
        say(str(file))


@app.command()
def talk(
    run: RunPath,
    person: PersonNumber = 0,
    arm: Arm = None,
    replicate: Replicate = 0,
) -> None:
    """Interview one simulated person. Type or pipe in one question a line; an empty line ends it."""
    from manyfolk.core.progress import Progress
    from manyfolk.engine.person import Person
    from manyfolk.engine.talk import Conversation
    from manyfolk.store.run_folder import RunFolder

    someone = Person(RunFolder.finished(run), person, arm, replicate)
    conversation = Conversation(someone, Progress(True))
    say(f"Person {person} (simulated): {someone.persona}")
    for question, answer in someone.interviewee().answers:
        say(f"  {question} {answer}")
    while True:
        print("\nYou: ", end="", flush=True)
        question = sys.stdin.readline().strip()
        if not sys.stdin.isatty():
            say(question)
        if not question:
            return
        say(f"Person {person}: {conversation.ask(question)}")


@app.command()
def trace(run: RunPath, person: PersonNumber = 0, arm: Arm = None, replicate: Replicate = 0) -> None:
    """Follow one person from prompts to probabilities, draws and answers."""
    from manyfolk.engine.person import Person
    from manyfolk.store.run_folder import RunFolder

    someone = Person(RunFolder.finished(run), person, arm, replicate)
    say(f"Person {person}, arm {someone.arm}, replicate {replicate}")
    say(", ".join(f"{name}={value}" for name, value in someone.profile.items() if name != "person"))
    for traced in someone.trace():

        def shares(probabilities: list[float], options: tuple[str, ...] = traced.item.options) -> str:
            return ", ".join(f"{option} {share:.3f}" for option, share in zip(options, probabilities, strict=True))

        say(f"\n{traced.item.measure} (time {traced.time})")
        for number, (prompt, probabilities) in enumerate(traced.prompts, start=1):
            outcome = f"the model gave {shares(probabilities)}" if probabilities else "no answer from the model itself"
            say(f"  prompt {number}: {outcome}\n{indent(prompt, '    | ')}")
        for method, probabilities in traced.probabilities.items():
            source = " (from the surrogate)" if method == "raw" and traced.by_surrogate else ""
            say(f"  {method + ':':<10}{shares(probabilities)}{source}")
        say(f"  drew {traced.draw:.3f} on {traced.lived} -> {traced.answer}" if traced.answer else "  no answer")
    for measure, text in someone.texts:
        say(f"\n{measure}\n{indent(text, '  ')}")
