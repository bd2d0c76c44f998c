"""Runs a study into a run folder."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from manyfolk.core.errors import InputError
from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.engine.cluster.joining import Cluster, Workers, checked_workers, joined
from manyfolk.engine.living.living import Amended
from manyfolk.engine.measures.cards import check_measures
from manyfolk.engine.measures.queries import check_queries
from manyfolk.engine.plan import Plan
from manyfolk.engine.provenance import (
    changed_since,
    check_inputs,
    describe,
    input_hashes,
    recorded_identity,
    recorded_record,
)
from manyfolk.engine.replay import Replay
from manyfolk.engine.timeline import Timeline
from manyfolk.gateway.asker import Asker
from manyfolk.gateway.cache import AnswerCache, Cache
from manyfolk.gateway.gateway import Gateway
from manyfolk.gateway.similarity import Similarity
from manyfolk.minds.minds import Thinking
from manyfolk.models.meter import Meter, Spend
from manyfolk.models.protocol import Model
from manyfolk.models.settings import open_model
from manyfolk.store.run_folder import RunFolder
from manyfolk.store.tables import TableWriter
from manyfolk.study.data_files import study_files
from manyfolk.study.locations import note_locations
from manyfolk.study.paths import short_names
from manyfolk.study.schema import StudySettings
from manyfolk.worlds.life import World


def checked_plan(study: StudySettings, worlds: Sequence[World], workers: Workers = 1) -> Plan:
    plan = Plan(study, worlds, workers)
    check_measures(plan)
    check_queries(plan)
    return plan


def run_study(
    study: StudySettings,
    out: Path,
    progress: Progress,
    report: Callable[[RunFolder], object],
    worlds: Sequence[World] = (),
    workers: Workers = 1,
    recorded: RunFolder | None = None,
) -> RunFolder:
    """An unfinished run of the same study goes on from its checkpoints, and finds its answers in the cache.

    The answers that a finished run has `recorded` take the place of every model.
    """
    started, workers = time.perf_counter(), checked_workers(workers)
    plan, inputs, folder = checked_plan(study, worlds, workers), input_hashes(study), RunFolder(out)
    if recorded:
        check_inputs(recorded, inputs)
    about = describe(plan, inputs) | {"amended_from": [], "replayed": bool(recorded)}
    earlier = folder.earlier_attempt(about)
    if earlier and earlier["status"] == "done":
        progress.say(f"{out} already holds this study's finished run.")
        return folder
    if earlier:
        about["amended_from"] = earlier["amended_from"]
        about["model"] = earlier["model"] and recorded_identity(earlier["model"])
    if earlier and earlier["fingerprint"] != about["fingerprint"]:
        steps = StudySettings.model_validate(earlier["study"]).model_dump(include={"timeline", "questions"})
        plan = Plan(StudySettings.model_validate(study.model_dump() | steps), worlds)
        about |= _amended(plan, inputs) | {"fingerprint": earlier["fingerprint"]}
    replay = Replay(recorded) if recorded and recorded.about["model"] else None
    progress = replace(progress, watch=folder.control.heed)
    model = replay or open_model(study.model, progress, study_files(study))
    names = short_names(study)
    with folder.writing(about, earlier, [Path(path) for path in names]) as tables:
        note_locations(folder, names)
        meter = Meter(study.budget, Spend(**folder.about["spent"]), lambda spent: folder.note_spent(vars(spent)))
        try:
            with joined(workers) as cluster, _spread(model, study, cluster) as model:
                if earlier and (change := changed_since(earlier, about)):
                    _start_over(folder, change, progress)
                asker = _follow(plan, inputs, model, replay, meter, cluster, folder, tables, progress)
        except InputError:
            if not earlier and not meter.spent.tokens:
                folder.abandon()
            raise
        tables.add_rows("usage", [_usage(meter.spent, asker, time.perf_counter() - started)])
        tables.finish()
        report(folder)
    return folder


@contextmanager
def _spread(model: Model | None, study: StudySettings, cluster: Cluster | None) -> Iterator[Model | None]:
    if not (cluster and cluster.gpus and model and isinstance(study.model, str)) or isinstance(model, Replay):
        yield model
        return
    from manyfolk.engine.cluster.replicas import Replicas

    with closing(Replicas(study.model, cluster.gpus)) as replicas:
        yield replicas


def _follow(
    plan: Plan,
    inputs: dict[str, str],
    model: Model | None,
    replay: Replay | None,
    meter: Meter,
    cluster: Cluster | None,
    folder: RunFolder,
    tables: TableWriter,
    progress: Progress,
) -> Asker | None:
    """To the timeline's end, which an onlooker may add to on the way."""
    while True:
        asker = thinking = None
        if model:
            cache: Cache = replay or AnswerCache(cache_folder())
            asker = Asker(model, cache, meter, progress)
            gateway = Gateway(asker, plan.population, plan.study.seed, plan.study.surrogate)
            thinking = Thinking(gateway, Similarity(cache, replay.embed if replay else None), plan.script.wording)
            identity = recorded_identity(asker.identity)
            if folder.about["model"] not in (None, identity):
                _start_over(folder, "The model", progress)
            folder.update(model=identity, record=recorded_record(asker.identity, replay.record if replay else None))
        try:
            Timeline(plan, thinking, folder, tables, cluster).follow(progress)
            return asker
        except Amended as amendment:
            plan, before = amendment.plan, [*folder.about["amended_from"], folder.about["fingerprint"]]
            folder.update(**_amended(plan, inputs), amended_from=before)
            folder.control.write("receipt", {"refusal": None})
            tables.discard()


def _amended(plan: Plan, inputs: dict[str, str]) -> dict[str, Any]:
    """What a further step changes in run.json."""
    about = describe(plan, inputs)
    return {name: about[name] for name in ("study", "fingerprint", "notes")}


def _start_over(folder: RunFolder, changed: str, progress: Progress) -> None:
    progress.say(f"{changed} has changed since this run stopped. It starts over, so that no result is a mix of both.")
    folder.drop_checkpoints()


def _usage(spent: Spend, asker: Asker | None, seconds: float) -> dict[str, Any]:
    return {
        "model_prompts": spent.prompts,
        "tokens": spent.tokens,
        "cache_hits": asker.cache_hits if asker else 0,
        "model_seconds": asker.model_seconds if asker else 0.0,
        "dollars": spent.dollars,
        "seconds": seconds,
    }
