"""What a map is made from. An extract and the generated town both come in this form, with OpenStreetMap's tags."""

from dataclasses import dataclass
from typing import NamedTuple

from manyfolk.core.arrays import Floats, Ints
from manyfolk.features.town.map.geometry import Projection

Tags = dict[str, str]


class Way(NamedTuple):
    """A street or a path. Ways meet where they share an id. `cut` says if the extract ends it, at its start and end."""

    tags: Tags
    ids: Ints
    points: Floats
    cut: tuple[bool, bool] = (False, False)


class Site(NamedTuple):
    """A building, a point of interest or a piece of land. A point has an area of 0 and no outline."""

    tags: Tags
    x: float
    y: float
    area: float = 0.0
    outline: Floats | None = None


@dataclass(frozen=True)
class Features:
    ways: list[Way]
    sites: list[Site]
    signals: Floats
    projection: Projection
    notes: list[str]
    link_metres: float = 140.0
    """Places join the network at nodes, so a long street gets one about this often."""
