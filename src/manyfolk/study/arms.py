"""Finds the arms of a study that nothing sets apart."""

from collections.abc import Callable, Hashable, Iterator

from manyfolk.core.errors import InputError
from manyfolk.methods.lived import number_in
from manyfolk.methods.timeline import Step
from manyfolk.study.schema import StudySettings
from manyfolk.worlds.settings import changed


def check_arms(study: StudySettings, own_worlds: bool) -> None:
    """Refuses arms whose steps read the same, unless the study's humans or the user's worlds may tell them apart."""
    if own_worlds or (study.humans and study.humans.arm):
        return
    groups = _grouped(study, lambda arm: tuple(_as_written(step) for step in study.steps if step.happens_in(arm)))
    if not groups:
        return
    first, second = groups[0][:2]
    if any(first in step.arms for step in study.steps):
        mend = f"Change a step that {second} gets, or remove that arm."
    else:
        mend = f"Add `arms: [{second}]` to the step that only {second} should get, or remove that arm."
    raise InputError(
        f"The arms {first!r} and {second!r} are identical: they get the same steps, so they cannot differ. {mend}",
        ("arms", study.arms.index(second)),
    )


def same_arms_notes(study: StudySettings, own_worlds: bool) -> list[str]:
    """A sentence for each set of arms to which the timeline does the same."""
    notes = []
    for *others, last in _grouped(study, lambda arm: tuple(_treatments(study, arm))):
        note = f"The arms {', '.join(others)} and {last} are identical: the timeline does nothing to set them apart."
        if own_worlds:
            note += " Only your own worlds can make them differ."
        elif study.humans and study.humans.arm:
            note += " Only their humans differ."
        notes.append(note)
    return notes


def _grouped(study: StudySettings, key: Callable[[str], Hashable]) -> list[list[str]]:
    """The sets of two or more arms that have the same key, and the same parameters."""
    groups: dict[Hashable, list[str]] = {}
    for arm in study.arms:
        groups.setdefault((key(arm), *study.parameters_in(arm).items()), []).append(arm)
    return [arms for arms in groups.values() if len(arms) > 1]


def _treatments(study: StudySettings, arm: str) -> Iterator[str]:
    """What happens in an arm, in order, without the steps that leave things as they were."""
    policies, paid = dict(study.worlds or ()), False
    for step in study.steps:
        if not step.happens_in(arm) or step.turnout == 0:
            continue
        if "basic_income" in step.set:
            paid |= number_in(step.set["basic_income"]) != 0
            if not paid and len(step.set) == 1:
                continue
        if step.policy:
            before = policies
            policies = policies | {world: changed(policies[world], new) for world, new in step.policy.changes.items()}
            if policies == before:
                continue
        yield _as_written(step)


def _as_written(step: Step) -> str:
    return step.model_dump_json(exclude={"arms", "cost", "opposite"})
