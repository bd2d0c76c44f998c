"""Runs a study into a run folder."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.engine.asked import Asked
from manyfolk.engine.election.election import Election
from manyfolk.engine.free_text import record_texts
from manyfolk.engine.living.living import Living
from manyfolk.engine.plan import Plan
from manyfolk.engine.provenance import describe, fingerprint, input_hashes
from manyfolk.engine.survey import Survey
from manyfolk.gateway.asker import Asker
from manyfolk.gateway.cache import AnswerCache
from manyfolk.gateway.gateway import Gateway
from manyfolk.gateway.similarity import Similarity
from manyfolk.methods.election.settings import VOTE
from manyfolk.methods.script import History
from manyfolk.minds.minds import Thinking
from manyfolk.models.meter import Meter, Spend
from manyfolk.models.settings import open_model
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import TableWriter
from manyfolk.study.schema import StudySettings
from manyfolk.validity.record import find_record
from manyfolk.worlds.life import World


def run_study(
    study: StudySettings,
    out: Path,
    progress: Progress,
    report: Callable[[RunFolder], object],
    worlds: Sequence[World] = (),
) -> RunFolder:
    """An unfinished run of the same study goes on from its checkpoints, and finds its answers in the cache."""
    started = time.perf_counter()
    plan = Plan(study, worlds)
    inputs = input_hashes(study)
    folder = RunFolder(out)
    earlier = folder.earlier_attempt(fingerprint(plan, inputs))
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
            thinking = Thinking(gateway, Similarity(AnswerCache(cache_folder()))) if gateway else None
            living = Living(plan, thinking, folder) if plan.stage else None
            _follow_timeline(plan, gateway, living, folder, tables, progress)
        except InputError:
            if not earlier and not meter.spent.tokens:
                folder.abandon()
            raise
        tables.add_rows("usage", [_usage(meter.spent, asker, time.perf_counter() - started)])
        tables.finish()
        report(folder)
        folder.drop_checkpoints()
    return folder


def _follow_timeline(
    plan: Plan,
    gateway: Gateway | None,
    living: Living | None,
    folder: RunFolder,
    tables: TableWriter,
    progress: Progress,
) -> None:
    """Answers change nothing in a world, so all its time passes first, and people are then asked as they were."""
    tables.add("people", plan.population.table)
    if plan.population.fit is not None:
        tables.add("margins", plan.population.fit)
    history: History = {}
    asked = Asked(gateway)
    if living:
        living.live(asked, progress)
        living.record(history, tables)
    for asking in plan.script.askings:
        if asking.on_ballot and asking.name == VOTE:
            election = Election(plan, gateway)
            election.record(history, tables)
            folder.update(election=election.about())
        for item in () if asking.on_ballot else asking.items:
            Survey(plan, gateway, asking, item, history).record(tables)
        if gateway and asking.question.type == "text":
            record_texts(plan, gateway, asking, history, tables, living.recollection if living else None)
    asked.record(tables)


def _usage(spent: Spend, asker: Asker | None, seconds: float) -> dict[str, Any]:
    return {
        "model_prompts": spent.prompts,
        "tokens": spent.tokens,
        "cache_hits": asker.cache_hits if asker else 0,
        "model_seconds": asker.model_seconds if asker else 0.0,
        "dollars": spent.dollars,
        "seconds": seconds,
    }
