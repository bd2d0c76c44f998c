"""Commands that calibrate a model."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from manyfolk.cli.app import Changes, Keys, app, resumable, say, show_table
from manyfolk.cli.cost_table import show_cost
from manyfolk.core.errors import InputError

if TYPE_CHECKING:
    from manyfolk.engine.cost import Cost
    from manyfolk.predictors.calibrated.calibration import Calibration


@app.command()
def check_model(
    model: Annotated[str | None, typer.Argument(help="As in a study. By default, the default model.")] = None,
    changes: Changes = None,
) -> None:
    """Calibrate a model on questions and experiments with known answers. Later runs of it give corrected estimates."""
    from manyfolk.core.progress import Progress
    from manyfolk.display.words import number, points
    from manyfolk.evaluation.check_model import check_model

    assignments = [f"model={model}"] if model else []
    assignments += changes or []
    with resumable():
        record, calibration = check_model(assignments, Progress(True), _announce)
    say(f"{record['model']}, unaided, against real answers from the 2020 CES. Errors are in points.")
    rows = [
        (
            row["measure"],
            row["claim"],
            points(row["mean_error"]),
            points(row["subgroup_error"]),
            number(row["variance_ratio"]),
            *(points(row[name]) for name in ("order_sensitivity", "wording_sensitivity", "negation_gap")),
        )
        for row in record["questions"]
    ]
    header = ("question", "claim", "error", "subgroups", "variance", "order", "paraphrase", "negation")
    show_table(header, rows, text_columns=2)
    if calibration:
        _show_score(calibration)
        say("Studies with this model now lead with the corrected estimate.")
    else:
        say("\nThis model keeps the calibration that comes with manyfolk.")


@app.command()
def learn(
    studies: Annotated[list[str], typer.Argument(metavar="STUDY...", help="Past surveys, as studies with `humans`.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save the calibration.")],
    changes: Changes = None,
    keys: Keys = None,
) -> None:
    """Fit a calibration to your own past surveys and experiments. A study uses it with `correct: FILE`."""
    from manyfolk.core.progress import Progress
    from manyfolk.evaluation.learn import learn
    from manyfolk.predictors.backends.server.consent import approve_keys
    from manyfolk.study.study import CheckedStudy

    if out.exists():
        raise InputError(f"{out} already exists, and was left as it is. Give another name.")
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent}. Make it, or give another name.")
    checked = [CheckedStudy.load(study, assignments=changes or ()) for study in dict.fromkeys(studies)]
    approve_keys(keys or (), checked[0].settings.model, [])
    with resumable():
        calibration = learn(checked, Progress(True), _announce)
    calibration.save(out)
    _show_score(calibration)
    say(f"Wrote {out}. To use it, give a study `correct: {out}`.")


def _announce(cost: "Cost") -> None:
    """Shows the cost, and at a terminal asks before any money is spent."""
    say("Apart from answers that are already in the cache, this will take:")
    show_cost(cost)
    sys.stdout.flush()
    if (cost.dollars[1] or not cost.priced) and sys.stdin.isatty() and not typer.confirm("Go on?"):
        raise typer.Exit(1)


def _show_score(calibration: "Calibration") -> None:
    from manyfolk.display.words import number, percent, points

    score = calibration.about.score
    say(f"\nCalibrated on {calibration.about.learnt_from}.")
    say(f"Each held-out question was scored by a fit that had not seen {score.unseen}.")
    errors = {"this calibration": score.error, "the one before": score.error_before, "an even split": score.even_error}
    rows = [(name, points(error)) for name, error in errors.items() if error is not None]
    show_table(("overall shares", "held-out error, points"), rows)
    say(f"Its 95% intervals held {percent(score.coverage)} of the real shares.")
    if gaps := [(name, number(gap.correlation), number(gap.slope)) for name, gap in score.gaps.items()]:
        show_table(("gaps by", "correlation with the real", "real over predicted"), gaps)
    if (effects := calibration.about.effects) and (held_out := effects.score):
        say(f"\nEffects are sized on {effects.learnt_from}, and count for {percent(effects.weight)} of the model's.")
        figures = {
            "correlation with the real": number(held_out.correlation),
            "real over predicted": number(held_out.slope),
            "error, points": points(held_out.error),
            "error of predicting no effect": points(held_out.error_of_none),
            "real effects inside the 95% interval": percent(held_out.coverage),
        }
        show_table(("effects in held-out studies", ""), list(figures.items()))
        if not effects.ranks:
            say("The model has not shown that it can rank messages.")
