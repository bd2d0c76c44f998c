"""The questions that the social world puts to the gateway about people."""

from manyfolk.core.resources import read_toml
from manyfolk.minds.responses import Decision

WORDS = read_toml(__package__, "words.toml")
DECISIONS = SPEAK, WHOM = tuple(
    Decision(name, asked["text"], tuple(asked["options"]), tuple(asked["states"]), paraphrase=asked["paraphrase"])
    for name, asked in WORDS["decisions"].items()
)
