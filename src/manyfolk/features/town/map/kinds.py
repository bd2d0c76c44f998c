"""The kinds of place, the tags that mark each, and what is assumed of it."""

from typing import NamedTuple

from manyfolk.features.town.map.map_data import Tags


class Assumed(NamedTuple):
    """What is assumed of a kind of place: its square metres of floor, the floor for each job, and its hours."""

    floor: float
    floor_per_job: float
    hours: str


ASSUMED = {
    "home": Assumed(100, float("inf"), "24/7"),
    "work": Assumed(300, 30, "24/7"),
    "school": Assumed(2000, 60, "Mo-Fr 07:30-18:00"),
    "shop": Assumed(150, 45, "Mo-Sa 08:00-21:00; Su 10:00-18:00"),
    "food": Assumed(120, 20, "07:00-23:00"),
    "leisure": Assumed(300, 70, "08:00-24:00"),
    "park": Assumed(300, float("inf"), "06:00-22:00"),
    "service": Assumed(150, 30, "Mo-Fr 08:00-18:00; Sa 09:00-13:00"),
    "worship": Assumed(300, 300, "07:00-21:00"),
    "exit": Assumed(700, float("inf"), "24/7"),
}
KINDS = tuple(ASSUMED)

# Floor areas and opening hours for the tags that differ from the rest of their kind.
FLOORS = {"shop=supermarket": 1500, "shop=department_store": 4000, "shop=mall": 8000, "amenity=hospital": 8000}
HOURS = {
    **dict.fromkeys(["amenity=hospital", "amenity=police", "amenity=fuel"], "24/7"),
    **dict.fromkeys(["amenity=pub", "amenity=bar"], "12:00-01:00"),
    "amenity=nightclub": "21:00-03:00",
    "amenity=cafe": "07:00-18:00",
    "amenity=restaurant": "11:00-23:00",
    "shop=convenience": "06:00-23:00",
    "shop=supermarket": "07:00-22:00",
}

# The first key that gives a kind decides. `*` stands for every other value.
_TAGGED = {
    "amenity": {
        "school": "school kindergarten college university childcare",
        "food": "restaurant cafe fast_food food_court ice_cream",
        "shop": "marketplace fuel",
        "leisure": "pub bar biergarten nightclub cinema theatre arts_centre library community_centre social_centre "
        "casino events_venue gym",
        "service": "bank post_office pharmacy doctors dentist clinic hospital veterinary townhall courthouse police "
        "social_facility car_wash car_rental bureau_de_change",
        "worship": "place_of_worship",
        "work": "fire_station prison embassy coworking_space studio nursing_home",
    },
    "shop": {
        "": "vacant no",
        "service": "hairdresser beauty laundry dry_cleaning car_repair optician massage travel_agency tailor",
        "shop": "*",
    },
    "leisure": {
        "park": "park garden playground nature_reserve dog_park common recreation_ground",
        "leisure": "sports_centre sports_hall fitness_centre stadium golf_course ice_rink bowling_alley dance sauna",
    },
    "tourism": {"leisure": "museum gallery zoo aquarium theme_park", "work": "hotel motel hostel"},
    "healthcare": {"service": "*"},
    "office": {"work": "*"},
    "craft": {"work": "*"},
    "landuse": {"park": "recreation_ground village_green"},
    "building": {
        "home": "house detached semidetached_house semi terrace apartments residential bungalow dormitory farm "
        "static_caravan houseboat cabin",
        "work": "office commercial industrial warehouse factory manufacture civic public government hotel",
        "school": "school university college kindergarten",
        "shop": "retail supermarket kiosk",
        "service": "hospital",
        "worship": "church chapel cathedral mosque synagogue temple",
        "leisure": "sports_centre sports_hall stadium",
        "": "no garage garages shed roof carport hut greenhouse barn farm_auxiliary stable ruins construction service "
        "parking toilets bridge storage_tank silo transformer_tower train_station transportation grandstand",
        "unknown": "*",
    },
}
_KIND_OF = {
    key: {value: kind for kind, values in kinds.items() for value in values.split()} for key, kinds in _TAGGED.items()
}
KEYS = tuple(_TAGGED)


def classify(tags: Tags) -> tuple[str, str] | None:
    """An object's kind of place and the tag that gives it, or None if nobody goes there.

    A building of no stated use has the kind `unknown`.
    """
    if tags.get("amenity") in {"parking", "shelter", "toilets"}:
        return None
    for key, kinds in _KIND_OF.items():
        if key not in tags:
            continue
        if kind := kinds.get(tags[key], kinds.get("*")):
            private = kind == "park" and (tags.get("access") == "private" or tags.get("garden:type") == "residential")
            return None if private else (kind, f"{key}={tags[key]}")
    return None


def scenery(tags: Tags) -> str | None:
    """Whether an area is drawn as `water`, as `park` or, with None, not at all."""
    if tags.get("natural") in {"water", "bay"} or tags.get("waterway") in {"riverbank", "dock"}:
        return "water"
    green = tags.get("leisure") in {"park", "nature_reserve", "golf_course"} or tags.get("natural") == "wood"
    return "park" if green or tags.get("landuse") in {"forest", "recreation_ground", "cemetery"} else None
