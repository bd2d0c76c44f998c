"""What the engine asks of manyfolk's own worlds, beyond the public protocol."""

from collections.abc import Mapping
from typing import Any

from manyfolk.minds.columns import Columns
from manyfolk.worlds.life import Life


class BuiltIn:
    def end_day(self, life: Life) -> None:
        """Gives the day's measures. It is also called when a history ends during a day."""

    def finish(self, life: Life) -> None:
        """Records what is still under way."""

    def state(self) -> Columns:
        """Whatever changes outside the life's own columns."""
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """After `start`."""
