"""Makes the shipped outlines of the US states, from the Census Bureau's boundary file that plotly-geo carries.

Usage: pip install plotly-geo pyproj pyshp 'shapely>=2.1'; python tools/simplify_states.py
"""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np
import shapefile
import shapely
from pyproj import Transformer
from shapely.geometry import shape

from manyfolk.people.states import STATE_NAMES

SOURCE = files("_plotly_geo") / "package_data" / "cb_2016_us_state_500k.shp"
OUTLINES = Path(__file__).parents[1] / "src" / "manyfolk" / "data" / "us_states.json"
CREDIT = "State outlines: US Census Bureau, cartographic boundary files 2016 (public domain), simplified."

# Each part has its own Albers projection, then a left edge, a top edge and a width on the canvas.
MAINLAND = ("EPSG:5070", 10, 10, 1900)
INSETS = {"AK": ("EPSG:3338", 10, 930, 440), "HI": ("ESRI:102007", 490, 1050, 240)}
TOLERANCE = 3.0
SMALLEST_ISLAND = 30.0
NORTHERNMOST_HAWAII = 23  # Degrees. The atolls beyond would make the inset four times as wide.


def read_states() -> dict[str, shapely.Geometry]:
    with shapefile.Reader(str(SOURCE)) as reader:
        found = {state.record["STUSPS"]: shape(state.shape) for state in reader}
    found["HI"] = shapely.clip_by_rect(found["HI"], -180, 0, 0, NORTHERNMOST_HAWAII)
    return {code: found[code] for code in STATE_NAMES}


def placed(states: list[shapely.Geometry], projection: str, left: int, top: int, width: int) -> np.ndarray:
    """On the canvas, where y points down."""
    project = Transformer.from_crs("EPSG:4269", projection, always_xy=True).transform
    projected = shapely.transform(states, project, interleaved=False)
    west, _, east, north = shapely.total_bounds(projected)
    scale = width / (east - west)
    return shapely.transform(projected, lambda points: (points - [west, north]) * [scale, -scale] + [left, top])


def without_specks(state: shapely.Geometry) -> shapely.MultiPolygon:
    parts = shapely.get_parts(state)
    areas = shapely.area(parts)
    return shapely.MultiPolygon(list(parts[areas >= min(SMALLEST_ISLAND, areas.max())]))


def svg_path(state: shapely.Geometry) -> str:
    """In whole units, as steps from each ring's first point. Neighbours round their shared points alike."""
    rings = []
    for ring in shapely.get_rings(shapely.get_parts(state)):
        points = shapely.get_coordinates(ring).round().astype(int)[:-1]
        steps = " ".join(f"{x},{y}" for x, y in np.diff(points, axis=0) if x or y)
        rings.append(f"M{points[0, 0]},{points[0, 1]}l{steps}z")
    return "".join(rings)


def label_point(state: shapely.Geometry) -> list[int]:
    """The centre of its largest part or, where that is cramped, as in Florida, its roomiest point."""
    largest = max(shapely.get_parts(state), key=shapely.area)
    radius = shapely.maximum_inscribed_circle(largest)
    is_roomy = largest.contains(largest.centroid.buffer(0.8 * radius.length))
    return [round(value) for value in (largest.centroid if is_roomy else radius).coords[0]]


def main() -> None:
    states = read_states()
    parts = [([code for code in states if code not in INSETS], MAINLAND), *(([c], at) for c, at in INSETS.items())]
    drawn = {}
    for codes, place in parts:
        outlines = [without_specks(state) for state in placed([states[code] for code in codes], *place)]
        # As a coverage, each border is simplified once for both sides, which leaves no slivers.
        simple = shapely.coverage_simplify(outlines, TOLERANCE)
        if not shapely.coverage_is_valid(simple):
            raise SystemExit("Neighbours' borders do not match.")
        drawn |= dict(zip(codes, simple, strict=True))
    lines = [
        f'"{code}": {json.dumps({"label": label_point(state), "path": svg_path(state)})}'
        for code, state in sorted(drawn.items())
    ]
    OUTLINES.write_text(f'{{"credit": "{CREDIT}", "states": {{\n' + ",\n".join(lines) + "\n}}\n", "utf-8")
    print(f"{OUTLINES.name}: {OUTLINES.stat().st_size:,} bytes, within {shapely.total_bounds(list(drawn.values()))}")


if __name__ == "__main__":
    main()
