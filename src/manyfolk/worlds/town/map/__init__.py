"""Streets, places and buses, from OpenStreetMap and GTFS or from nothing."""

from manyfolk.worlds.town.map.kinds import KINDS
from manyfolk.worlds.town.map.load import load_map
from manyfolk.worlds.town.map.town_map import TownMap

__all__ = ["KINDS", "TownMap", "load_map"]
