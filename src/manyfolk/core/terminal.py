"""Keeps text from users and models from controlling the terminal."""

import re


def printable(text: str) -> str:
    """The text without control characters, other than tabs and line feeds."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
