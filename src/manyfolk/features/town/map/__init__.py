"""Streets, places and buses, from OpenStreetMap and GTFS or from nothing."""

from manyfolk.features.town.map.kinds import KINDS
from manyfolk.features.town.map.load import load_map
from manyfolk.features.town.map.town_map import TownMap

__all__ = ["KINDS", "TownMap", "load_map"]
