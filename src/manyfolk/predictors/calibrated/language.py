"""The language of a question."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_LEAST_CONFIDENCE = 0.5
_LEAST_SHARE = 0.1


def language_of(text: str, options: Sequence[str]) -> str | None:
    """A code such as `en`, or None if the question is too short to tell."""
    language, confidence = _identifier().classify(" ".join([text, *options]))
    return language if confidence >= _LEAST_CONFIDENCE else None


def usual_languages(questions: Iterable[tuple[str, Sequence[str]]]) -> tuple[str, ...]:
    counts = Counter(language_of(*own) for own in questions)
    return tuple(sorted(own for own, count in counts.items() if own and count >= _LEAST_SHARE * counts.total()))


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
