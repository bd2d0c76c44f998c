"""A town's places and traffic as GeoJSON, for a mapping program."""

import json
from pathlib import Path

import polars as pl

from manyfolk.features.town.report.results import TownResults
from manyfolk.features.town.report.traffic import link_volumes


def write_geojson(results: TownResults, to: Path) -> list[Path]:
    """Writes a point for each place, and a line for each road link in each arm."""
    credit = {"attribution": "© OpenStreetMap contributors"} if results.settings.map else {}
    places = results.folder.table("places").drop("x", "y")
    links = link_volumes(results).with_columns(pl.col("metres", "^cars.*$", "^delay.*$").cast(pl.Float64).round(1))
    files = []
    for name, rows, kind in (("places", places, "Point"), ("links", links, "LineString")):
        features = []
        for row in rows.iter_rows(named=True):
            where = row.pop("longitude"), row.pop("latitude")
            geometry = {"type": kind, "coordinates": where if kind == "Point" else list(zip(*where, strict=True))}
            features.append({"type": "Feature", "geometry": geometry, "properties": row})
        files.append(to / f"{name}.geojson")
        files[-1].write_text(json.dumps({"type": "FeatureCollection", **credit, "features": features}), "utf-8")
    return files
