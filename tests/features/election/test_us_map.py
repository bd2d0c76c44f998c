import re
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pytest

from manyfolk.features.election.report.us_map import Shade, us_map
from manyfolk.people.states import STATE_NAMES


def drawn(shades):
    """Each hover text's paths, and the labels."""
    svg, areas = ElementTree.fromstring(us_map(shades)), {}
    for path in svg.iter("path"):
        areas.setdefault(path.findtext("title"), []).append(path)
    return areas, {label.text: label for label in svg.iter("text")}


def corners(path):
    rings = [np.array(re.findall(r"(-?\d+),(-?\d+)", ring), int).cumsum(0) for ring in path.get("d").split("z")[:-1]]
    return {tuple(point) for ring in rings for point in ring.tolist()}


def test_every_state_is_drawn_and_labelled_and_only_given_ones_are_coloured():
    areas, labels = drawn({"TX": Shade("#AA0000", "Texas"), "DC": Shade("#0000AA", "District of Columbia")})
    assert set(areas) == set(STATE_NAMES.values()) and set(labels) == set(STATE_NAMES)
    fills = {name: [path.get("fill") for path in paths] for name, paths in areas.items()}
    assert fills.pop("Texas") == ["#AA0000"]
    assert fills.pop("District of Columbia") == ["#0000AA"] * 2  # Its outline and its square.
    assert len({fill for own in fills.values() for fill in own}) == 1


def test_states_lie_where_they_should_and_neighbours_share_their_borders():
    areas, labels = drawn({})
    x, y = ({code: int(label.get(axis)) for code, label in labels.items()} for axis in "xy")
    assert x["CA"] < x["CO"] < x["OH"] < x["ME"] and y["ND"] < y["KS"] < y["TX"]
    points = {code: corners(areas[STATE_NAMES[code]][0]) for code in ("AZ", "CO", "NM", "UT", "KY", "IN")}
    assert len(points["AZ"] & points["CO"] & points["NM"] & points["UT"]) == 1
    assert len(points["KY"] & points["IN"]) > 10
    assert len(files("manyfolk").joinpath("data", "us_states.json").read_bytes()) < 60_000


def test_labels_stay_legible_and_a_mark_shows_without_colour():
    areas, labels = drawn({"TX": Shade("#08306B", "dark"), "OH": Shade("#FDE0D2", "light", marked=True)})
    assert (labels["TX"].get("fill"), labels["OH×"].get("fill")) == ("#FFFFFF", "#111827")
    assert int(areas["light"][0].get("stroke-width")) > int(areas["dark"][0].get("stroke-width"))


def test_districts_appear_only_if_given_and_other_places_are_refused():
    assert set(drawn({"NE-2": Shade("#0000AA", "Omaha")})[1]) - set(STATE_NAMES) == {"NE-2"}
    with pytest.raises(ValueError, match="no place for PR"):
        us_map({"PR": Shade("#0000AA", "Puerto Rico")})


def test_text_stays_text():
    sly = '</title><script>alert("&")</script> {0}'
    shades = {"TX": Shade("#AA0000", sly)}
    assert "<script" not in us_map(shades) and sly in drawn(shades)[0]
