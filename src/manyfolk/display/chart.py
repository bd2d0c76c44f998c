"""A figure with its title."""

from dataclasses import dataclass

from manyfolk.display.dots import Figure


@dataclass(frozen=True)
class Chart:
    """A Plotly figure, with the title and the note that are shown above it."""

    title: str
    note: str
    figure: Figure
