"""Refuses a study that this machine's memory cannot hold, before any of it is built."""

from manyfolk.core.errors import InputError
from manyfolk.core.machine import machine_bytes
from manyfolk.engine.cluster.joining import Workers
from manyfolk.study.schema import StudySettings

_GIB = 2**30
_PROCESS = 0.6 * _GIB
# Bytes a person, fitted to the peaks that benchmarks/memory.py measures.
_PERSON, _VOTER, _OPTION_IN_AN_ARM = 140, 220, 27
_MIND, _WORLDS = 700, {"town": 2100, "social": 1600, "economy": 1100}
_YEAR_OF_PAYMENTS = 3400
"""An economy alone writes its tables once a year."""


def history_bytes(study: StudySettings, people: int) -> float:
    """For one process to live one history."""
    worlds = study.worlds.names if study.worlds else ()
    unwritten = _YEAR_OF_PAYMENTS if study.worlds and study.worlds.economy_alone else 0
    return _PROCESS + people * (_PERSON + _MIND + unwritten + sum(_WORLDS[name] for name in worlds))


def run_bytes(study: StudySettings, people: int, workers: Workers = 1) -> float:
    """The peak on this machine, without a model's weights."""
    options = max((len(item.options) for item in study.items.values()), default=0)
    polling = _PROCESS + people * (
        _PERSON + _VOTER * bool(study.election) + options * len(study.arms) * _OPTION_IN_AN_ARM
    )
    if not study.lives:
        return polling
    histories = len(study.arms) * study.replicates
    beside = min(workers, histories) if isinstance(workers, int) and min(workers, histories) > 1 else 0
    return max(polling, history_bytes(study, people) * (1 + beside))


def check_memory(study: StudySettings, people: int, workers: Workers = 1) -> None:
    needed, there = run_bytes(study, people, workers), machine_bytes()
    if needed <= there or not people:
        return
    fixed = run_bytes(study, 0, workers)
    fitting = int(float(f"{0.9 * max(there - fixed, 0) / (needed - fixed) * people:.2g}"))
    ways = [f"set people.size to {fitting:,} or less"] * bool(fitting)
    ways += ["use fewer workers, or a cluster's address"] * (run_bytes(study, people) < needed)
    ways += ["leave out a world"] * bool(study.worlds and len(study.worlds.names) > 1)
    raise InputError(
        f"{people:,} people would need about {needed / _GIB:,.1f} GiB of memory, and this machine has "
        f"{there / _GIB:,.1f}. To go on, {'; '.join([*ways, 'or run it on a larger machine'])}.",
        ("people", "size") if study.people.size else ("people",),
    )
