"""Tidies what a model wrote."""

import re

from manyfolk.predictors.backends.protocol import Prompt


def as_said(prompt: Prompt, written: str) -> str:
    """With its lead, and without the sentence that the token limit cut short."""
    reply = f"{prompt.lead}{'' if written.startswith(',') else ' '}{written}".strip()
    found = re.match(r".*([.!?]['\"”’)]*(?=\s|$)|[。！？][”’」』）]*)", reply, re.DOTALL)  # noqa: RUF001
    return found[0] if found else reply
