"""Reads the data files that ship beside a module."""

import tomllib
from importlib.resources import files
from typing import Any


def read_toml(package: str, name: str) -> dict[str, Any]:
    """The contents of a TOML file in a package's folder, as in `read_toml(__package__, "words.toml")`."""
    return tomllib.loads(files(package).joinpath(name).read_text("utf-8"))
