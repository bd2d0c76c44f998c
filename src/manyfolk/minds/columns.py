"""The type that holds people's changing state."""

from typing import Any

from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
"""Arrays by name. The first axis of each array is the person."""
