"""The memory that this machine has."""

from contextlib import suppress
from pathlib import Path

import psutil

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def machine_bytes() -> float:
    """The memory of this machine, or of its container if that is less."""
    with suppress(OSError, ValueError):
        return min(psutil.virtual_memory().total, int(_CONTAINER_LIMIT.read_text("ascii")))
    return psutil.virtual_memory().total
