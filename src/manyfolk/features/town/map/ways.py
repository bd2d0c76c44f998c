"""Reads from a way's tags who may use it, in which direction and how fast."""

import re
from typing import NamedTuple

from manyfolk.features.town.map.map_data import Tags

WALKING, CYCLING = 1.34, 4.2
"""The speeds of walking and cycling, in metres a second."""

MOTORWAY, TERTIARY, SERVICE, PATH = 0, 4, 6, 7
# Rank, and the km/h that is assumed where no limit is tagged.
_ROADS = {
    "motorway": (MOTORWAY, 105),
    "trunk": (1, 70),
    "primary": (2, 55),
    "secondary": (3, 50),
    "tertiary": (TERTIARY, 45),
    "unclassified": (5, 40),
    "road": (5, 40),
    "residential": (5, 35),
    "living_street": (SERVICE, 15),
    "service": (SERVICE, 15),
}
_RIDDEN = {"cycleway", "path", "track", "bridleway"}
_WALKED = {"footway", "pedestrian", "steps", "corridor", "platform"}
HIGHWAYS = {*_ROADS, *(f"{road}_link" for road in _ROADS), *_RIDDEN, *_WALKED}
_BARRED = {"no", "agricultural", "forestry", "emergency", "bus", "psv", "use_sidepath"}
_AT_THE_ENDS = {"private", "destination", "customers", "delivery", "permit"}


class Use(NamedTuple):
    """One direction of a way. `speed` is in metres a second: a car's on roads, a bicycle's on paths."""

    speed: float
    lanes: int = 1
    walkable: bool = True
    private: bool = False
    """Whether cars may use it only at a trip's ends."""


Uses = tuple[Use | None, Use | None]


def rank(tags: Tags) -> int:
    """A way's class of road, from `MOTORWAY`, which is 0, down to `PATH`."""
    return _ROADS.get(tags["highway"].removesuffix("_link"), (PATH, 0))[0]


def speed_limit(tags: Tags) -> float | None:
    """A way's tagged speed limit in km/h, if it has one."""
    if match := re.fullmatch(r"([A-Z]{2}):zone:?([1-9]\d)", tags.get("maxspeed", "")):
        return float(match[2]) * (1.609 if match[1] in ("GB", "UK", "US") else 1)
    if match := re.match(r"([1-9]\d{0,2}(?:\.\d+)?)\s*(mph)?", tags.get("maxspeed", "")):
        return float(match[1]) * (1.609 if match[2] else 1)
    return None


def for_cars(tags: Tags) -> Uses:
    """How cars may use a way, along it and against it. None means that they may not."""
    road = tags["highway"].removesuffix("_link")
    minor = tags.get("service") in {"parking_aisle", "driveway", "drive-through", "emergency_access"}
    if (
        road not in _ROADS
        or minor
        or tags.get("area") == "yes"
        or _barred(tags, "motorcar", "motor_vehicle", "vehicle")
    ):
        return None, None
    slip = road != tags["highway"]
    speed = (speed_limit(tags) or min(_ROADS[road][1], 60 if slip else 999)) / 3.6
    along, against = _directions(tags)
    shared = _lanes(tags, "") // (along + against) or min(_count(tags.get("lanes")), 1)
    private = _access(tags, "motorcar", "motor_vehicle", "vehicle") in _AT_THE_ENDS
    if not shared:
        shared = 2 if rank(tags) <= 1 and not (slip or against) else 1
    return (
        Use(speed, _lanes(tags, ":forward") or shared, private=private) if along else None,
        Use(speed, _lanes(tags, ":backward") or shared, private=private) if against else None,
    )


def for_walkers_and_cyclists(tags: Tags) -> Uses:
    """How walkers and cyclists may use a way, along it and against it. Where riding is barred, they push."""
    if rank(tags) == MOTORWAY:
        return None, None
    if tags.get("motorroad") == "yes":
        tags = {"foot": "no", "bicycle": "no"} | tags
    walkable = not _barred(tags, "foot")
    welcome = tags["highway"] not in _WALKED or tags.get("bicycle") in {"yes", "designated", "permissive"}
    ridden = welcome and not _barred(tags, "bicycle", "vehicle") and tags.get("bicycle") != "dismount"
    directions = (True, True) if tags.get("oneway:bicycle") == "no" else _directions(tags)
    pushing = Use(WALKING) if walkable else None
    along, against = (Use(CYCLING, walkable=walkable) if ridden and allowed else pushing for allowed in directions)
    return along, against


def is_roundabout(tags: Tags) -> bool:
    return tags.get("junction") in {"roundabout", "circular"}


def _directions(tags: Tags) -> tuple[bool, bool]:
    """Whether vehicles may go along a way, and against it."""
    oneway = tags.get("oneway", "yes" if is_roundabout(tags) or tags["highway"] == "motorway" else "no")
    return oneway != "-1", oneway not in {"yes", "true", "1"}


def _barred(tags: Tags, *keys: str) -> bool:
    return _access(tags, *keys) in _BARRED


def _access(tags: Tags, *keys: str) -> str:
    """The value of the first of these keys that is tagged, or else of `access`."""
    return next((tags[key] for key in (*keys, "access") if key in tags), "yes")


def _lanes(tags: Tags, direction: str) -> int:
    """The tagged lanes, less those that are kept for buses."""
    kept = (
        _count(tags.get(f"lanes:{user}{direction}"))
        or sum(_count(tags.get(f"lanes:{user}{direction}:{way}")) for way in ("forward", "backward"))
        for user in ("psv", "bus")
    )
    return max(_count(tags.get(f"lanes{direction}")) - max(kept), 0)


def _count(text: str | None) -> int:
    return int(text[0]) if text and text[0] in "123456789" else 0
