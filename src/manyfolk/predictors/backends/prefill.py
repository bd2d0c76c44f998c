"""The prompt for a closed question, for any model whose reply can be prefilled: begun for it to continue."""

from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Choice, Message

WORDS = read_toml(__package__, "prefill.toml")


def prefilled(choice: Choice) -> tuple[Message, ...]:
    """A choice's messages, the last of which opens the reply with the persona, where small models heed it best."""
    lead = WORDS["lead"].format(persona=choice.persona.removesuffix("."))
    return Message("system", WORDS["system"]), Message("user", choice.question), Message("assistant", lead)
