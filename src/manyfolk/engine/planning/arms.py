"""Finds the arms of a study that nothing sets apart."""

from collections.abc import Callable, Hashable, Iterator, Mapping

from manyfolk.core.errors import InputError
from manyfolk.core.settings import Settings
from manyfolk.engine.feature import features_of
from manyfolk.engine.settings.steps import Step
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.settings.worlds import changed


def check_arms(study: StudySettings, own_worlds: bool) -> None:
    """Refuses arms whose steps read the same, unless a feature or the user's worlds may tell them apart."""
    if own_worlds or _other_differences(study):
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
        elif sentences := _other_differences(study):
            note = " ".join([note, *sentences])
        notes.append(note)
    return notes


def _other_differences(study: StudySettings) -> list[str]:
    return [sentence for feature in features_of(study) if (sentence := feature.other_arm_differences())]


def _grouped(study: StudySettings, key: Callable[[str], Hashable]) -> list[list[str]]:
    """The sets of two or more arms that have the same key, parameters and settings."""
    groups: dict[Hashable, list[str]] = {}
    for arm in study.arms:
        own = [feature.settings_in(arm) for feature in features_of(study)]
        groups.setdefault((key(arm), *study.parameters_in(arm).items(), *own), []).append(arm)
    return [arms for arms in groups.values() if len(arms) > 1]


def _treatments(study: StudySettings, arm: str) -> Iterator[str]:
    """What happens in an arm, in order, without the steps that leave things as they were."""
    policies: Mapping[str, Settings] = {name: own.first_policy for name, own in study.all_worlds.blocks.items()}
    without_effect = {number for feature in features_of(study) for number in feature.steps_without_effect(arm)}
    for number, step in enumerate(study.steps):
        if not step.happens_in(arm) or number in without_effect:
            continue
        if step.policy:
            before = policies
            policies = {**before, **{world: changed(before[world], new) for world, new in step.policy.changes.items()}}
            if policies == before:
                continue
        yield _as_written(step)


def _as_written(step: Step) -> str:
    return step.model_dump_json(exclude={"arms", "cost", "opposite"})
