"""Writes an item's figures in its own unit: shares and points for a choice, and scores for a scale."""

from dataclasses import dataclass

from manyfolk.display.words import number, percent, points
from manyfolk.stats.items import Item
from manyfolk.store.tables import Row


@dataclass(frozen=True)
class Outcome:
    """The figures of one item."""

    item: Item

    def level(self, value: float) -> str:
        return number(value) if self.item.values else percent(value)

    def interval(self, row: Row) -> str:
        ends = (row["low"], row["high"])
        narrow = not self.item.values and ends[1] - ends[0] < 0.03
        return " to ".join(f"{end:.1%}" if narrow else self.level(end) for end in ends)

    def change(self, value: float) -> str:
        return number(value, signed=True) if self.item.values else points(value, signed=True)

    def moves(self, value: float, low: float, high: float) -> str:
        """A change with its interval, in words."""
        unit = "" if self.item.values else " points"
        return f"{self.change(value)}{unit} ({self.change(low)} to {self.change(high)})"
