"""People's changing state."""

from typing import Any

from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
"""By name. The first axis of each is the person."""
