"""The `worlds` block of a study."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from manyfolk.core.settings import Settings
from manyfolk.worlds.town.settings import TownSettings


def _named_alone(value: Any) -> Any:
    """`town:` with nothing after it, and `worlds: [town]`, still ask for one."""
    names = [value] if isinstance(value, str) else value
    names = dict.fromkeys(map(str, names)) if isinstance(names, list) else names
    return {name: block or {} for name, block in names.items()} or None if isinstance(names, dict) else names


class WorldsSettings(Settings):
    town: TownSettings | None = None

    def files(self) -> list[Path]:
        return self.town.files() if self.town else []


Worlds = Annotated[WorldsSettings | None, BeforeValidator(_named_alone)]
