"""The wording of every prompt about a person's mind."""

from manyfolk.core.resources import read_toml

WORDS = read_toml(__package__, "words.toml")
