"""Fits a model's correction for new questions on PPE's questions and the ANES 2020, tests it, and ships it.

Usage: python tools/fit_correction.py DATA_FOLDER [KEY=VALUE]...

It needs the answers that `manyfolk ppe` and `manyfolk check-model` ask for, and shares their cache.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl
from held_out import FORMS, Fitter, Known, Tested, resampled, trial

from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.evaluation.ppe.panel import Panel, poll_all
from manyfolk.evaluation.ppe.voters import subgroups
from manyfolk.features.survey.feature import survey_plan
from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.people.files import read_weights
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.settings import open_model
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.correction import SHIPPED, Correction, corrected, kind_of, probes, terms
from manyfolk.predictors.gateway import TextGateway
from manyfolk.stats.subgroups import Subgroups
from manyfolk.study.document import Document
from manyfolk.study.study import CheckedStudy

# The hardware changes only the last digits of an answer.
ANY_HARDWARE = ("device", "dtype")


def known_questions(panel: Panel, plan: SurveyPlan, gateway: TextGateway, respondents: Path) -> Iterator[Known]:
    """The respondents are weighted to stand for US adults, and described as us-adults are: with no leaning."""
    weights = read_weights(panel.file, "weight", respondents, ())
    people = plan.people.with_columns(weight=weights, leaning=pl.lit(None, plan.people["leaning"].dtype))
    raws, groups = poll_all(plan, gateway, people), subgroups(people)
    for question in panel.questions:
        raw, options = raws[question.code].probabilities, tuple(question.offered.values())
        known = terms(raw, gateway.choose(probes(question.question, options), question.code), options, people)
        yield Known(question.code, question.topic, options, raw, known, groups, panel.answers[question.code])


def transferred(
    coefficients: Mapping[str, float], gateway: TextGateway, assignments: Sequence[str]
) -> Iterator[Tested]:
    """The questions of `check-model`: other people, other wordings and another survey, none of them in the fit."""
    source = Document.parse(files("manyfolk.evaluation").joinpath("check_model.yaml").read_text("utf-8"), "").data
    del source["negations"]
    plan = survey_plan(CheckedStudy.load(source, assignments=assignments).settings)
    groups = Subgroups(plan.groups, plan.people)
    for name, polled in poll_all(plan, gateway, plan.people).items():
        item, raw = plan.study.items[name], polled.probabilities
        humans = plan.humans_for(item)
        shares = Subgroups(plan.groups, humans.table).means(humans.answers)
        known = terms(raw, gateway.choose(probes(item.wordings[0], item.options), name), item.options, plan.people)
        predicted = {
            "corrected": groups.means(corrected(known, coefficients)),
            "raw": groups.means(raw),
            "uniform": 1 / len(item.options),
        }
        yield Tested(name, name, item.options, {method: found - shares for method, found in predicted.items()})


def show(title: str, tested: Sequence[Tested]) -> None:
    """Mean errors in points, with 95% intervals over topics."""
    draws = resampled(tested)
    means = {method: np.mean([test.errors(method) for test in tested], axis=0) for method in draws}
    for found in (means, draws):
        found["% under the better"] = 1 - found["corrected"] / np.minimum(found["raw"], found["uniform"])
        found["% under raw"] = 1 - found["corrected"] / found["raw"]
    print(f"\n{title} ({len(tested)} questions): overall, then subgroups")
    for name, mean in means.items():
        ends = np.quantile(draws[name], [0.025, 0.975], axis=0) * 100
        print(f"  {name:<20}", *(f"{mean[i] * 100:6.1f} ({ends[0, i]:5.1f} to {ends[1, i]:5.1f})" for i in range(2)))


def main(folder: Path, assignments: Sequence[str]) -> None:
    respondents = folder / "surveys" / "anes2020.csv.gz"
    panel = Panel.read(folder / "surveys" / "ppe2020_questions.json", respondents)
    plan, progress = panel.plan(panel.questions, assignments), Progress(True)
    model = open_model(plan.study.model, progress)
    gateway = TextGateway(CachedModelClient(model, AnswerCache(cache_folder()), Meter(plan.study.budget), progress))
    fitter = Fitter(list(known_questions(panel, plan, gateway, respondents)))

    tested = fitter.held_out()
    kinds = {kind: [t for t in tested if kind_of(t.options) == kind] for kind in {kind_of(t.options) for t in tested}}
    show("Each topic left out", tested)
    for kind in sorted(kinds):
        show(kind, kinds[kind])
    print("\nEach form alone: overall and subgroup error, and the held-out topics for which it was chosen")
    chosen = Counter(fitter.choose(fitter.topics - {topic}) for topic in fitter.topics)
    for form in FORMS:
        found = trial(fitter.held_out(form))
        print(f"  {found.overall.corrected * 100:.1f} {found.subgroups.corrected * 100:.1f} {chosen[form]:3}", *form)

    fitted = fitter.fit(fitter.choose(fitter.topics), fitter.topics)
    correction = Correction(
        model={key: value for key, value in gateway.identity.items() if key not in ANY_HARDWARE},
        source=f"{len(tested)} questions of the 2020 American National Election Study",
        coefficients={name: round(value, 4) for name, value in fitted.items()},
        trials={kind: trial(kinds[kind]) for kind in sorted(kinds)},
    )
    transfer = list(transferred(correction.coefficients, gateway, assignments))
    show("us-adults against the CES 2020", transfer)
    for test in transfer:
        print(f"  {test.name:<20}", *(f"{method} {(test.errors(method) * 100).round(1)}" for method in test.gaps))
    file = SHIPPED / (re.sub(r"[^\w.-]", "-", gateway.identity["name"].rpartition("/")[2]) + ".json")
    SHIPPED.mkdir(exist_ok=True)
    file.write_text(correction.model_dump_json(indent=2) + "\n", "utf-8")
    print(f"\nWrote {file}. It wins for: {[kind for kind, found in correction.trials.items() if found.won]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
