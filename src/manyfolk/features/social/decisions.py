"""The questions that the social world puts to the gateway about people."""

import tomllib
from importlib.resources import files

from manyfolk.minds.responses import Decision

WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
DECISIONS = SPEAK, WHOM = tuple(
    Decision(name, asked["text"], tuple(asked["options"]), tuple(asked["states"]), paraphrase=asked["paraphrase"])
    for name, asked in WORDS["decisions"].items()
)
