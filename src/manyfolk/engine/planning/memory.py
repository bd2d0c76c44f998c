"""Refuses a study that this machine's memory cannot hold, before any of it is built."""

from manyfolk.core.errors import InputError
from manyfolk.core.machine import machine_bytes
from manyfolk.core.shards import Workers
from manyfolk.engine.feature import features_of
from manyfolk.engine.settings.study import StudySettings

_GIB = 2**30
_PROCESS = 0.6 * _GIB
# Bytes a person, fitted to the peaks that benchmarks/memory.py measures.
_PERSON, _MIND = 140, 700


def replicate_bytes(study: StudySettings, people: int) -> float:
    """The memory that one process needs to simulate one replicate."""
    worlds = sum(feature.bytes_per_simulated_person() for feature in features_of(study))
    return _PROCESS + people * (_PERSON + _MIND + worlds)


def run_bytes(study: StudySettings, people: int, workers: Workers = 1) -> float:
    """The peak on this machine, without a model's weights."""
    outside_worlds = _PROCESS + people * (_PERSON + sum(feature.bytes_per_person() for feature in features_of(study)))
    if not study.lives:
        return outside_worlds
    replicates = len(study.arms) * study.replicates
    beside = min(workers, replicates) if isinstance(workers, int) and min(workers, replicates) > 1 else 0
    return max(outside_worlds, replicate_bytes(study, people) * (1 + beside))


def check_memory(study: StudySettings, people: int, workers: Workers = 1) -> None:
    needed, there = run_bytes(study, people, workers), machine_bytes()
    if needed <= there or not people:
        return
    fixed = run_bytes(study, 0, workers)
    fitting = int(float(f"{0.9 * max(there - fixed, 0) / (needed - fixed) * people:.2g}"))
    ways = [f"set people.size to {fitting:,} or less"] if fitting else []
    if run_bytes(study, people) < needed:
        ways.append("use fewer workers, or a cluster's address")
    if len(study.all_worlds.blocks) > 1:
        ways.append("leave out a world")
    raise InputError(
        f"{people:,} people would need about {needed / _GIB:,.1f} GiB of memory, and this machine has "
        f"{there / _GIB:,.1f}. To go on, {'; '.join([*ways, 'or run it on a larger machine'])}.",
        ("people", "size") if study.people.size else ("people",),
    )
