"""The raw data of a map. An extract and the generated town both come in this form, with OpenStreetMap's tags."""

from dataclasses import dataclass
from typing import NamedTuple

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.map.geometry import Projection

Tags = dict[str, str]


class Way(NamedTuple):
    """A street or a path, which meets others where they share an id. `cut` marks the ends that the extract cuts off."""

    tags: Tags
    ids: Ints
    points: Floats
    cut: tuple[bool, bool] = (False, False)


class MapObject(NamedTuple):
    """A building, a point of interest or a piece of land. A point has an area of 0 and no outline."""

    tags: Tags
    x: float
    y: float
    area: float = 0.0
    outline: Floats | None = None


@dataclass(frozen=True)
class MapData:
    """The ways, objects and traffic signals from which a map is built, with notes for the report."""

    ways: list[Way]
    objects: list[MapObject]
    signals: Floats
    projection: Projection
    notes: list[str]
    link_metres: float = 140.0
    """The usual distance between nodes along a long street. Places can join the network only at nodes."""
