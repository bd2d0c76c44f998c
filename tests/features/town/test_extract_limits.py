import osmium
import pytest
from toy_map import Sketch

from manyfolk import InputError
from manyfolk.features.town.map import osm_limits
from manyfolk.features.town.map.osm import read_osm


def extract(folder, ending=".osm"):
    """Nine nodes, one of them tagged; two ways, with 3 and 5 points; and a relation."""
    sketch = Sketch()
    sketch.road("High Street", (0, 0), (1000, 0), (3000, 0))
    sketch.point((5, 5), amenity="cafe")
    sketch.point((6, 6))
    sketch.polygon([[(0, 20), (10, 20), (10, 30), (0, 30), (0, 20)]], building="house")
    path = sketch.save(folder)
    if ending != ".osm":
        with osmium.SimpleWriter(path.with_suffix(ending)) as writer:
            osmium.apply(path, writer)
    return path.with_suffix(ending)


@pytest.mark.parametrize(
    ("ending", "limit", "held", "unit"),
    [
        (".osm.pbf", "MOST_NODES", 9, "nodes"),
        (".osm.gz", "MOST_FEATURES", 4, "ways, relations and tagged nodes"),
        (".osm.bz2", "MOST_PARTS", 13, "tags, points"),
        (".osm", "MOST_STREET_KM", 3.1, "km of streets"),
    ],
)
def test_an_extract_may_reach_a_limit_and_not_pass_it(tmp_path, monkeypatch, ending, limit, held, unit):
    path = extract(tmp_path, ending)
    monkeypatch.setattr(osm_limits, "_CHUNK", 3)
    monkeypatch.setattr(osm_limits, limit, held)
    assert len(read_osm(path, ()).ways) == 1
    monkeypatch.setattr(osm_limits, limit, held - 1)
    with pytest.raises(InputError, match=f"town{ending} is too large: it has over .* {unit}.*osmium extract"):
        read_osm(path, ())


def test_plain_xml_is_counted_against_the_machines_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(osm_limits, "_HARMLESS_XML", 100)
    monkeypatch.setattr(osm_limits, "machine_bytes", lambda: 1000)
    with pytest.raises(InputError, match="more than this machine's"):
        read_osm(extract(tmp_path), ())


def test_unpacking_is_stopped_at_its_own_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(osm_limits, "COUNTING_MEMORY", 1000)
    with pytest.raises(InputError, match="GB to unpack"):
        read_osm(extract(tmp_path, ".osm.gz"), ())


def test_outlines_are_counted_before_they_are_copied(tmp_path, monkeypatch):
    monkeypatch.setattr(osm_limits, "MOST_PARTS", 4)
    with pytest.raises(InputError, match="outlines of its multipolygons"):
        read_osm(extract(tmp_path), ())
