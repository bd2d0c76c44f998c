"""A closed question, as it is put to any model whose reply can be begun for it."""

import tomllib
from importlib.resources import files

from manyfolk.predictors.backends.protocol import Choice, Message

WORDS = tomllib.loads(files(__package__).joinpath("begun.toml").read_text("utf-8"))


def begun(choice: Choice) -> tuple[Message, ...]:
    """The last message opens the reply. Small models heed a persona there, and hardly one that is described."""
    lead = WORDS["lead"].format(persona=choice.persona.removesuffix("."))
    return Message("system", WORDS["system"]), Message("user", choice.question), Message("assistant", lead)
