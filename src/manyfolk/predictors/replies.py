"""Tidies what a model wrote."""

import re

from manyfolk.predictors.backends.protocol import Prompt


def tidy_reply(prompt: Prompt, written: str) -> str:
    """A written reply with the prompt's lead before it, and without any sentence that the token limit cut short."""
    space = "" if written.startswith(",") else " "
    reply = f"{prompt.lead}{space}{written}".strip()
    found = re.match(r".*([.!?]['\"”’)]*(?=\s|$)|[。！？][”’」』）]*)", reply, re.DOTALL)  # noqa: RUF001
    return found[0] if found else reply
