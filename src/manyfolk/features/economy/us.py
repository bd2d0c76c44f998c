"""Summaries of the US economy, as `tools/fit_economy.py` writes them."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def us_economy() -> dict[str, Any]:
    return json.loads((files("manyfolk") / "data" / "us_economy.json").read_text("utf-8"))
