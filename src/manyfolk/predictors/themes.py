"""Has the model sort free text into themes, which it can also find. Its codes are model-labelled."""

import re
from collections.abc import Sequence

import numpy as np

from manyfolk.core.errors import RunStopped
from manyfolk.core.randomness import generator
from manyfolk.core.resources import read_toml
from manyfolk.predictors.backends.protocol import Choice, Message, Missing, Prompt, offered
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.question import ORDERS, fill
from manyfolk.stats.logits import centred_logits

_WORDS = read_toml(__package__, "themes.toml")
MOST_THEMES, OTHER = 20, str(_WORDS["other"])
_MOST_FOUND, _READ_TO_FIND, _CHARACTERS_READ = 6, 40, 400
_LISTED = re.compile(r"^[\s*#-]*(?:\d+[.)])?[\s*]*(.*?)[\s*.]*(?:[:(].*| [-–] .*)?$")


def find_themes(gateway: TextGateway, question: str, texts: Sequence[str], needed: bool = True) -> tuple[str, ...]:
    """The themes that the model sees in a sample of the texts. If they are `needed`, finding none stops the run."""
    (reply,) = gateway.write([finding_prompt(question, texts)], "themes")
    lines = [] if isinstance(reply, Missing) else reply.strip().splitlines()
    # A chatty model puts sentences around its list, and after each theme.
    names = [found[1].strip('"').capitalize() for line in lines if (found := _LISTED.match(line))]
    themes = tuple(dict.fromkeys(name for name in names if 0 < len(name.split()) <= 6 and name != OTHER))
    if needed and not themes:
        raise RunStopped(f"The model named no themes for {question!r}. List them under `themes`.")
    return themes[:_MOST_FOUND]


def code_texts(gateway: TextGateway, question: str, texts: Sequence[str], themes: Sequence[str]) -> list[str | None]:
    """Each text's main theme, or `OTHER`, or None if the model gave no answer."""
    if not texts:
        return []
    options = _options(themes)
    answers = gateway.choose(coding_choices(question, texts, themes), "themes")
    logits = centred_logits(answers).reshape(len(texts), ORDERS, -1).mean(axis=1)
    return [None if np.isnan(own).any() else options[int(own.argmax())] for own in logits]


def finding_prompt(question: str, texts: Sequence[str]) -> Prompt:
    read = [texts[place] for place in generator("themes").permutation(len(texts))[:_READ_TO_FIND]]
    answers = "\n".join(fill(_WORDS["answer"], {"text": _short(text)}) for text in read)
    most = int(np.clip(len(texts) // 3, 2, _MOST_FOUND))
    request = fill(_WORDS["finding"], {"question": question, "answers": answers, "most": most})
    return Prompt((Message("user", request),), _WORDS["lead"], max_tokens=12 * most, temperature=0)


def coding_choices(question: str, texts: Sequence[str], themes: Sequence[str]) -> list[Choice]:
    options = _options(themes)
    asked = [fill(_WORDS["coding"], {"question": question, "options": offered(options, own)}) for own in range(ORDERS)]
    return [Choice(own, fill(_WORDS["coded"], {"text": _short(text)}), options) for text in texts for own in asked]


def _options(themes: Sequence[str]) -> tuple[str, ...]:
    has_rest = any(theme.casefold() in ("other", OTHER.casefold()) for theme in themes)
    return tuple(themes) if has_rest else (*themes, OTHER)


def _short(text: str) -> str:
    return " ".join(text.split())[:_CHARACTERS_READ]
