"""A study's parameters: the groups that it has, and their values in each of its arms."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from manyfolk.core.errors import InputError, suggest
from manyfolk.core.parameters import Declaration, Parameters, declarations, with_values
from manyfolk.core.settings import Mistake
from manyfolk.core.units import write_amount
from manyfolk.engine.settings.study import StudySettings
from manyfolk.stats.replicates import stratified_deviate


@dataclass(frozen=True)
class Listed:
    """One parameter, as commands, pages and run.json show it."""

    name: str
    declared: Declaration
    value: float
    """Its value in the first arm."""
    arms: dict[str, float]
    """Its value in each arm that has another."""


def list_parameters(first: Mapping[str, Any], others: Mapping[str, Mapping[str, Any]] = {}) -> Iterator[Listed]:
    """Every parameter of the `first` arm's groups. `others` has the other arms' groups, by arm."""
    for prefix, group in first.items():
        for field, declared in declarations(group).items():
            value = float(getattr(group, field))
            values = {arm: float(getattr(groups[prefix], field)) for arm, groups in others.items()}
            yield Listed(f"{prefix}.{field}", declared, value, {a: v for a, v in values.items() if v != value})


class StudyParameters:
    """Checks a study's `parameters`, and holds every group for every arm. A user's own world is a group too."""

    def __init__(
        self,
        study: StudySettings,
        groups: Mapping[str, Any],
        every_group: Mapping[str, Any],
        own_worlds: Sequence[Any] = (),
    ) -> None:
        """`groups` are those that the study uses, by prefix. `every_group` has those that any study could."""
        groups = dict(groups)
        self._own_names = []
        for world in own_worlds:
            self._own_names.append(name := _unused_name(type(world).__name__, groups))
            groups[name] = world
        _check_names(study, groups, every_group)
        self._by_arm = {arm: _as_set(groups, study.parameters_in(arm)) for arm in study.arms}
        first, *others = study.arms
        self.listed = list(list_parameters(self._by_arm[first], {arm: self._by_arm[arm] for arm in others}))
        for own in self.listed:
            if own.arms and not own.declared.by_arm:
                message = "All arms share this parameter, so it cannot differ between them. Run a study for each value."
                raise InputError(message, ("parameters", own.name))
        self._replicates, self._deviate = study.replicates, partial(stratified_deviate, study.seed, study.replicates)
        self.carrying = [own for own in self.listed if self._carries(study, own)]
        """The parameters on which the study's results rest."""
        defaults = {own.name: own.value for own in list_parameters(every_group)}
        fixed = {own.name for own in self.listed if own.value != defaults.get(own.name, own.value)} | {
            *study.parameters
        }
        self.drawn = [own for own in self.carrying if own.name not in fixed and study.replicates > 1]
        """Those of them that each replicate draws from their ranges, since the study gives them no value."""
        self._by_replicate: dict[tuple[str, int], dict[str, Any]] = {}

    def in_arm(self, arm: str, replicate: int | None = None) -> Parameters:
        """An arm's parameters, with a replicate's draws if one is named."""
        deviate = None if replicate is None else partial(self._deviate, replicate)
        return Parameters(self._groups(arm, replicate).values(), deviate)

    def own_worlds(self, arm: str, replicate: int | None = None) -> list[Any]:
        """The user's worlds, with these values. One whose values change is a copy."""
        return [self._groups(arm, replicate)[name] for name in self._own_names]

    def draws(self, replicate: int) -> dict[str, float]:
        """A replicate's values of the parameters that are drawn. Every arm has the same."""
        return {own.name: own.declared.at(own.value, self._deviate(replicate, own.name)) for own in self.drawn}

    def _groups(self, arm: str, replicate: int | None) -> dict[str, Any]:
        if replicate is None:
            return self._by_arm[arm]
        if (arm, replicate) not in self._by_replicate:
            groups, draws = dict(self._by_arm[arm]), self.draws(replicate)
            for prefix, group in groups.items():
                if own := _of_group(prefix, draws):
                    groups[prefix] = replace(group, **own)
            self._by_replicate[arm, replicate] = groups
        return self._by_replicate[arm, replicate]

    def _carries(self, study: StudySettings, own: Listed) -> bool:
        if own.name.partition(".")[0] in self._own_names:
            return bool(own.declared.plausible and own.declared.by_arm)
        if study.model == "none" and own.name.startswith("minds."):
            return False
        keys = {*study.all_worlds.blocks, *(["topics"] if study.topics else [])}
        for step in study.steps:
            keys |= {*step.model_dump(exclude_defaults=True), *step.set, *chain(*step.policy_changes.values())}
        return any(keys.issuperset(both.split()) for both in own.declared.carries)

    def recorded(self) -> dict[str, dict[str, Any]]:
        """The block `parameters` of run.json."""
        return {
            own.name: {
                "value": own.value,
                "arms": own.arms,
                "unit": own.declared.unit,
                "range": own.declared.plausible and list(own.declared.plausible),
                "source": own.declared.source,
                **({"draws": [self.draws(n)[own.name] for n in range(self._replicates)]} if own in self.drawn else {}),
                **({"meaning": own.declared.meaning} if own in self.carrying else {}),
            }
            for own in self.listed
        }

    def notes(self) -> Iterator[str]:
        """A sentence for each value outside its plausible range."""
        for own in self.listed:
            if own.declared.plausible is None:
                continue
            (low, high), unit = own.declared.plausible, own.declared.unit
            for value in dict.fromkeys([own.value, *own.arms.values()]):
                if not low <= value <= high:
                    span = f"{low:g} to {write_amount(high, unit)}"
                    yield f"{own.name} is {write_amount(value, unit)}, outside its plausible range of {span}."


def _unused_name(class_name: str, taken: Mapping[str, Any]) -> str:
    """`FluSeason` is `flu_season`, or if that is taken, `flu_season_2`."""
    name = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", class_name).lower()
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 2))
    return next(own for own in (name, *numbered) if own not in taken)


def _check_names(study: StudySettings, groups: Mapping[str, Any], every_prefix: Collection[str]) -> None:
    names = [own.name for own in list_parameters(groups)]
    for name in study.parameters:
        if name in names:
            continue
        prefix = name.partition(".")[0]
        if prefix not in groups and prefix in every_prefix:
            message = f"This study has no {prefix}, so this would change nothing. Add that to it, or remove this."
        elif prefix in groups and not declarations(groups[prefix]):
            message = f"{prefix} has no parameters. Make it a dataclass, whose numeric fields are its parameters."
        else:
            near = [own for own in names if own.startswith(f"{prefix}.")] or names
            message = f"There is no such parameter. {suggest(name, near)} `manyfolk parameters` lists them."
        raise InputError(message, ("parameters", name))


def _of_group(prefix: str, by_name: Mapping[str, Any]) -> dict[str, Any]:
    return {name.partition(".")[2]: value for name, value in by_name.items() if name.startswith(f"{prefix}.")}


def _as_set(groups: Mapping[str, Any], texts: Mapping[str, str]) -> dict[str, Any]:
    changed = {}
    for prefix, group in groups.items():
        try:
            changed[prefix] = with_values(group, _of_group(prefix, texts))
        except Mistake as mistake:
            raise InputError(str(mistake), ("parameters", f"{prefix}.{mistake.key[0]}")) from None
    return changed
