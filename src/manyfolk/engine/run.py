"""Runs a study into a run folder."""

import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.engine.election.election import Election
from manyfolk.engine.free_text import record_texts
from manyfolk.engine.plan import Plan
from manyfolk.engine.provenance import describe, fingerprint, input_hashes
from manyfolk.engine.survey import Survey
from manyfolk.gateway.asker import Asker
from manyfolk.gateway.cache import AnswerCache
from manyfolk.gateway.gateway import Gateway
from manyfolk.methods.election.settings import VOTE
from manyfolk.methods.script import History
from manyfolk.models.meter import Meter, Spend
from manyfolk.models.protocol import Choice, Missing
from manyfolk.models.settings import open_model
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import TableWriter
from manyfolk.study.schema import StudySettings
from manyfolk.validity.record import find_record


def run_study(study: StudySettings, out: Path, progress: Progress, report: Callable[[RunFolder], object]) -> RunFolder:
    """An unfinished run of the same study starts over, and finds the answers that it had bought in the cache."""
    started = time.perf_counter()
    plan = Plan(study)
    inputs = input_hashes(study)
    folder = RunFolder(out)
    earlier = folder.earlier_attempt(fingerprint(study, inputs))
    if earlier and earlier["status"] == "done":
        progress.say(f"{out} already holds this study's finished run.")
        return folder
    model = open_model(study.model, progress)
    meter = Meter(
        study.budget, Spend(**earlier["spent"]) if earlier else None, lambda spent: folder.note_spent(asdict(spent))
    )
    with folder.writing(describe(plan, inputs) | {"spent": asdict(meter.spent)}) as tables:
        try:
            asker = Asker(model, AnswerCache(cache_folder()), meter, progress) if model else None
            if asker:
                folder.update(model=asker.identity, record=find_record(asker.identity))
            gateway = Gateway(asker, plan.population, study.seed, study.surrogate) if asker else None
            _live(plan, gateway, folder, tables)
        except InputError:
            if not earlier and not meter.spent.tokens:
                folder.abandon()
            raise
        tables.add_rows("usage", [_usage(meter.spent, asker, time.perf_counter() - started)])
        tables.finish()
        report(folder)
    return folder


def _live(plan: Plan, gateway: Gateway | None, folder: RunFolder, tables: TableWriter) -> None:
    tables.add("people", plan.population.table)
    if plan.population.fit is not None:
        tables.add("margins", plan.population.fit)
    history: History = {}
    for asking in plan.script.askings:
        if asking.on_ballot and asking.name == VOTE:
            election = Election(plan, gateway)
            election.record(history, tables)
            folder.update(election=election.about())
        for item in () if asking.on_ballot else asking.items:
            Survey(plan, gateway, asking, item, history).record(tables)
        if gateway and asking.question.type == "text":
            record_texts(plan, gateway, asking, history, tables)
    if gateway:
        tables.add_rows("prompts", _prompts(gateway.asker))


def _prompts(asker: Asker) -> list[dict[str, Any]]:
    rows = [
        {**asdict(request), "prompt": asker.show(request)}
        | ({"missing": answer.reason} if isinstance(answer, Missing) else {"probabilities": answer})
        for request, answer in asker.answers.items()
        if isinstance(request, Choice)
    ]
    # Answers arrive in an order that depends on the cache and on a server's timing.
    return sorted(rows, key=lambda row: (row["question"], row["persona"], row["options"]))


def _usage(spent: Spend, asker: Asker | None, seconds: float) -> dict[str, Any]:
    return {
        "model_prompts": spent.prompts,
        "tokens": spent.tokens,
        "cache_hits": asker.cache_hits if asker else 0,
        "model_seconds": asker.model_seconds if asker else 0.0,
        "dollars": spent.dollars,
        "seconds": seconds,
    }
