"""Commands that start from a study."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from manyfolk.cli.app import Changes, Keys, StudyName, app, resumable, say, show_table
from manyfolk.cli.cost_table import show_cost
from manyfolk.core.errors import InputError, suggest


@app.command()
def run(
    study: StudyName,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder. By default, runs/STUDY.")] = None,
    changes: Changes = None,
    workers: Annotated[
        str, typer.Option(metavar="N|ADDRESS", help="Ray workers to start on this machine, or a cluster's address.")
    ] = "1",
    keys: Keys = None,
) -> None:
    """Run a study, or resume an unfinished run of it. Given a run folder, replay that from its recorded answers."""
    from manyfolk.core.progress import Progress
    from manyfolk.engine.data_files import study_files
    from manyfolk.engine.run import run_study
    from manyfolk.predictors.backends.server.consent import approve_keys
    from manyfolk.report.page import summaries, write_report
    from manyfolk.study.study import CheckedStudy

    checked = CheckedStudy.load(study, assignments=changes or ())
    for model in (checked.settings.model, *checked.settings.other_models):
        approve_keys(keys or (), model, study_files(checked.settings))
    if out is None:
        name = Path(study).stem
        out = Path("runs", f"{name}-replayed" if checked.recorded else name)
    with resumable(), checked.locating():
        finished = run_study(checked.settings, out, Progress(True), write_report, (), workers, checked.recorded)
    for note in finished.about["notes"]:
        say(f"Note: {note}")
    for summary in summaries(finished):
        say(f"\n{summary}")
    say(f"\nReport: {finished.folder.report.resolve()}")


@app.command()
def estimate(study: StudyName, changes: Changes = None, keys: Keys = None) -> None:
    """Give a range for a study's time and cost, spending nothing."""
    from manyfolk.engine.cost import estimate_cost
    from manyfolk.engine.data_files import study_files
    from manyfolk.predictors.backends.server.consent import approve_keys
    from manyfolk.study.study import CheckedStudy

    checked = CheckedStudy.load(study, assignments=changes or ())
    for model in (checked.settings.model, *checked.settings.other_models):
        approve_keys(keys or (), model, study_files(checked.settings))
    with checked.locating():
        found = estimate_cost(checked.settings)
    show_cost(found)
    for note in found.notes:
        say(note)
    say("Answers already in the cache cost nothing. Downloading and loading a model, and retries, come on top.")


@app.command()
def parameters(
    study: Annotated[str | None, typer.Argument(metavar="[STUDY]", help="A study file, or an example's name.")] = None,
    changes: Changes = None,
) -> None:
    """List the parameters, each with its value, unit, plausible range and source. Given a study, list its own."""
    from manyfolk.engine.planning.parameter_groups import every_group, parameters_of
    from manyfolk.engine.settings.parameters import list_parameters
    from manyfolk.features.registry import FEATURES
    from manyfolk.study.study import CheckedStudy

    if study:
        checked = CheckedStudy.load(study, assignments=changes or ())
        with checked.locating():
            listed = parameters_of(checked.settings).listed
    elif changes:
        raise InputError("--set changes a study. Name one, as in: manyfolk parameters poll --set ...")
    else:
        listed = list(list_parameters(every_group(FEATURES)))
    rows = []
    for parameter in listed:
        declared = parameter.declared
        rows.append((parameter.name, f"{parameter.value:g}", declared.unit, declared.span, declared.source))
        rows += [(f"  in {arm}", f"{value:g}", declared.unit, "", "") for arm, value in parameter.arms.items()]
    show_table(("parameter", "value", "unit", "range", "source"), rows, text_columns=5)


@app.command()
def new(
    file: Annotated[Path, typer.Argument()] = Path("study.yaml"),
    example: Annotated[str | None, typer.Option(metavar="NAME", help="Start from a copy of this example.")] = None,
    survey: Annotated[
        Path | None, typer.Option("--from", metavar="SURVEY.qsf", help="Import a survey from Qualtrics.")
    ] = None,
    humans: Annotated[
        Path | None, typer.Option(metavar="FILE", help="That survey's exported answers, to tie to its questions.")
    ] = None,
) -> None:
    """Write a commented study to start from."""
    from manyfolk.features.registry import import_survey
    from manyfolk.study.study import example_files

    if example and example not in example_files():
        raise InputError(f"There is no example {example!r}. {suggest(example, example_files())}")
    if (example and survey) or (humans and not survey):
        raise InputError("Give --example NAME alone, or --from SURVEY.qsf with any --humans FILE.")
    source = example_files()[example] if example else files(__package__) / "new_study.yaml"
    imported = import_survey(survey, humans, file.parent) if survey else None
    try:
        with file.open("xb") as created:
            created.write(imported.text.encode() if imported else source.read_bytes())
    except OSError as error:
        raise InputError(f"{file} was not written: {error.strerror}. Give another name.") from None
    if imported:
        say(f"Imported {imported.questions} questions.{' Not carried over:' if imported.notes else ''}")
        for note in imported.notes:
            say(f"- {note}")
    say(f"Wrote {file}. Edit it, then: manyfolk run {file}")


@app.command()
def examples() -> None:
    """List the studies that come with manyfolk."""
    from manyfolk.study.study import CheckedStudy, example_files

    rows = [(name, CheckedStudy.load(path).settings.title) for name, path in example_files().items()]
    show_table(("name", "title"), rows, text_columns=2)
