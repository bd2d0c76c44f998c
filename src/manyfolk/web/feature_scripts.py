"""Serves the scripts that features keep in their `static/` folders. `static/features.js` says what they may export."""

import inspect
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from manyfolk.features.registry import FEATURES


class FeatureScripts(BaseModel):
    """The addresses of a feature's entry module and style sheet, from the app's root."""

    name: str
    script: str
    style: str | None


def serve_feature_scripts(app: FastAPI, list_path: str) -> None:
    """Mounts each feature's folder at `/features/NAME`, and lists them at `list_path` in the registry's order."""
    listed = []
    for feature in FEATURES:
        folder = Path(inspect.getfile(feature)).with_name("static")
        if not (folder / "index.js").is_file():
            continue
        address = f"features/{feature.name}"
        app.mount(f"/{address}", StaticFiles(directory=folder))
        style = f"{address}/style.css" if (folder / "style.css").is_file() else None
        listed.append(FeatureScripts(name=feature.name, script=f"{address}/index.js", style=style))
    app.add_api_route(list_path, lambda: listed, include_in_schema=False)
