"""The prompts that are sent to servers, made from the templates beside this file."""

import hashlib
import json
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from manyfolk.predictors.backends.prefill import WORDS
from manyfolk.predictors.backends.protocol import Choice, Message, Prompt

Form = Literal["words", "numbers", "stated"]

_FOLDER = Path(__file__).parent / "templates"
_TEMPLATES = Environment(loader=FileSystemLoader(_FOLDER), undefined=StrictUndefined, trim_blocks=True)
_TEMPLATES.filters["quoted"] = partial(json.dumps, ensure_ascii=False)


def for_choice(choice: Choice, form: Form) -> tuple[Message, ...]:
    before, after = _around_the_persona(choice.question, choice.options, form)
    # One message, because some models have no system role.
    return (Message("user", before + choice.persona + after),)


@lru_cache
def _around_the_persona(question: str, options: tuple[str, ...], form: Form) -> tuple[str, str]:
    text = _TEMPLATES.get_template("choice.jinja").render(choice=Choice(question, "<persona>", options), form=form)
    before, _, after = text.strip().rpartition("<persona>")
    return before, after


def for_text(prompt: Prompt) -> tuple[Message, ...]:
    """The messages for a text. Few servers can prefill a reply, so the model is asked to start with the lead."""
    if not prompt.lead.strip():
        return prompt.messages
    instruction = _TEMPLATES.get_template("lead.jinja").render(lead=prompt.lead.strip())
    match prompt.messages:
        case (*earlier, Message("user", content)):  # Some chat templates insist that the roles take turns.
            return (*earlier, Message("user", f"{content}\n\n{instruction}"))
    return (*prompt.messages, Message("user", instruction))


def fingerprint() -> str:
    """A digest of the templates, so that answers cached under other templates are not reused."""
    texts = [path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.jinja"))]
    return hashlib.sha256(json.dumps([texts, WORDS]).encode()).hexdigest()[:16]
