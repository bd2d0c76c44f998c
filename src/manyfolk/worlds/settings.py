"""The `worlds` block of a study, and the timeline's changes to it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, SerializerFunctionWrapHandler, model_serializer, model_validator

from manyfolk.core.settings import Mistake, Settings
from manyfolk.worlds.economy import settings as _economy
from manyfolk.worlds.social import settings as _social
from manyfolk.worlds.town import settings as _town

_BLOCKS = {"town": _town, "social": _social, "economy": _economy}


def _named_alone(value: Any) -> Any:
    """`town:` with nothing after it, and `worlds: [town]`, still ask for one."""
    names = [value] if isinstance(value, str) else value
    names = dict.fromkeys(map(str, names)) if isinstance(names, list) else names
    if not isinstance(names, dict):
        return names
    return {name: {} if block is None else block for name, block in names.items()} or None


class WorldsSettings(Settings):
    town: _town.TownSettings | None = None
    """Days on a map."""
    social: _social.SocialSettings | None = None
    """Ties, messages and a feed."""
    economy: _economy.EconomySettings | None = None
    """Work, money and prices."""

    @property
    def names(self) -> list[str]:
        return [name for name in _BLOCKS if getattr(self, name)]

    @property
    def economy_alone(self) -> bool:
        return self.names == ["economy"]

    @property
    def measures(self) -> dict[str, str]:
        """Those of each person, with their labels."""
        calls = {name: f"Share who {call.do}" for name, call in self.town.calls.items()} if self.town else {}
        return {name: label for world in self.names for name, label in _BLOCKS[world].MEASURES.items()} | calls

    @property
    def series(self) -> dict[str, str]:
        """Those of the whole society."""
        return dict(_economy.SERIES) if self.economy else {}

    @property
    def states(self) -> list[str]:
        """The columns of theirs that a condition may use."""
        return [name for world in self.names for name in _BLOCKS[world].STATES]

    @property
    def parameters(self) -> dict[str, Any]:
        """Each world's parameters, before the study sets any."""
        return {name: getattr(self, name).parameters for name in self.names}

    def files(self) -> list[Path]:
        return [file for world in (self.town, self.social) if world for file in world.files()]

    @model_serializer(mode="wrap")
    def _without_the_absent(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Read back, an empty key would ask for that world."""
        return {name: block for name, block in dump(self).items() if block is not None}


class Policy(Settings):
    """Only the keys that are given change."""

    social: _social.SocialPolicy | None = None
    """Any of `ranking`, `page` and `supervisor`. Only the keys that are given change."""
    economy: _economy.EconomyPolicy | None = None
    """Any of its keys but `firms` and `shocks`, likewise."""

    @property
    def changes(self) -> dict[str, dict[str, Any]]:
        return {world: _given(block) for world, block in self if block}

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not any(self.changes.values()):
            raise Mistake("Say what changes, such as {social: {ranking: likeness}}.")
        return self

    @model_serializer
    def _as_given(self) -> dict[str, Any]:
        return {world: block.model_dump(mode="json", exclude_unset=True) for world, block in self if block}


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Within a block too, only the keys that are given change."""
    merged = {
        key: changed(old, _given(new)) if isinstance(old := getattr(settings, key), Settings) and new else new
        for key, new in changes.items()
    }
    return settings.model_copy(update=merged)


def _given(block: Settings) -> dict[str, Any]:
    return {key: value for key, value in block if key in block.model_fields_set}


Worlds = Annotated[WorldsSettings | None, BeforeValidator(_named_alone)]
