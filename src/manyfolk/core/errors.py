"""The errors that users meet. Each message says what to do next."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

Key = tuple[str | int, ...]
"""The path to a value in a study, such as `("people", "weight")`."""


class InputError(Exception):
    """A study, a file or a setting is wrong. Nothing has been lost.

    `key` is the place in the study, such as `("people", "weight")`; the study turns it into a file and a line.
    """

    def __init__(self, message: str, key: Key = (), found: Sequence[tuple[str, Key]] = ()) -> None:
        super().__init__(message)
        self.key = key
        self.found = list(found) or [(message, key)]
        """Each mistake's message and key, without its file and line, for a form to show beside its field."""


class RunStopped(Exception):
    """A run ended early, at a spending cap or a failing model. Running it again resumes it."""


def suggest(word: object, valid: Iterable[object]) -> str:
    """A sentence that offers the nearest valid word, or else lists the valid ones."""
    names = {str(name).casefold(): str(name) for name in valid}
    if nearest := get_close_matches(str(word).casefold(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    shown = list(names.values())
    if not shown:
        return "There are none to choose from."
    more = f" and {len(shown) - 20} more" if len(shown) > 20 else ""
    return f"Choose from: {', '.join(shown[:20])}{more}."
