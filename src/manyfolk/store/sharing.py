"""Waits out Windows, which will not replace or delete a file that is being read, nor open one meanwhile."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_TRIES = 40
_SECONDS_BETWEEN = 0.05


def when_free(action: Callable[[], Result]) -> Result:
    """Does something to a file, trying again for a moment while that is refused."""
    for _ in range(_TRIES - 1):
        try:
            return action()
        except PermissionError:
            time.sleep(_SECONDS_BETWEEN)
    return action()
