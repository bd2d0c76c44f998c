"""Which model a server really runs. llama.cpp and LM Studio answer to any name, and give the real one in the reply."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError


class ServedModel(BaseModel):
    """What has answered to one name at one address."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    latest: str | None
    """The model that the last check found, or None if the server names none."""
    implied: str | None
    """The model whose answers are cached under the study's name alone."""

    @property
    def distinction(self) -> dict[str, str]:
        """What the latest model adds to the identity under which its answers are cached."""
        if self.latest is None or self.latest == self.implied:
            return {}
        return {"served": self.latest}


def short_name(name: str) -> str:
    """A model's name without its owner or its folder, which differ between machines and may name the user."""
    return name.replace("\\", "/").rstrip("/").rpartition("/")[2].casefold()


def load_served(file: Path) -> ServedModel | None:
    with suppress(OSError, ValidationError):
        return ServedModel.model_validate_json(file.read_bytes())
    return None
