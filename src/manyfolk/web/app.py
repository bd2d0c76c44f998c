"""Puts the web app together from its routes and static files, and those of the features."""

import mimetypes
from functools import partial
from importlib.metadata import version
from importlib.resources import files

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.features.registry import FEATURES
from manyfolk.web.feature_scripts import serve_feature_scripts
from manyfolk.web.form_routes import form_routes
from manyfolk.web.guard import Guard
from manyfolk.web.page_routes import page_routes
from manyfolk.web.problems import Problems, problems_of
from manyfolk.web.result_routes import result_routes
from manyfolk.web.run_routes import run_routes
from manyfolk.web.served import NotFound, Served
from manyfolk.web.study_routes import study_routes

API = "/api/v1"
INTERNAL = "/api/internal"
"""The prefix of the routes that are shaped for the app's own pages, and change with them."""
_ERROR_STATUSES = {InputError: 400, NotFound: 404, RunStopped: 502, HTTPException: 400, RequestValidationError: 400}


def create_app(served: Served, token: str | None = None) -> FastAPI:
    """The app for a served folder. If there is a token, every request must have it."""
    # Windows' registry may call these plain text, which browsers refuse to load.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    # FastAPI's own pages for the API would load their scripts from a CDN.
    app = FastAPI(
        title="manyfolk", version=version("manyfolk"), openapi_url=f"{API}/openapi.json", docs_url=None, redoc_url=None
    )
    app.middleware("http")(Guard(token))
    for error, status in _ERROR_STATUSES.items():
        app.add_exception_handler(error, partial(_refuse, status))
    for routes in (study_routes, run_routes, result_routes):
        app.include_router(routes(served), prefix=API, responses={"4XX": {"model": Problems}})
    for router in (form_routes(served), page_routes(served), *(feature.routes(served) for feature in FEATURES)):
        if router:
            app.include_router(router, prefix=INTERNAL, include_in_schema=False)
    style = (files("manyfolk.display") / "templates" / "report.css").read_text("utf-8")
    app.add_api_route("/report.css", lambda: Response(style, media_type="text/css"), include_in_schema=False)
    app.add_api_route("/plotly.js", _plotly, include_in_schema=False)
    serve_feature_scripts(app, f"{INTERNAL}/features")
    app.mount("/", StaticFiles(directory=str(files(__package__) / "static"), html=True))
    return app


def _plotly() -> Response:
    from plotly.offline import get_plotlyjs

    return Response(get_plotlyjs(), media_type="text/javascript", headers={"Cache-Control": "max-age=3600"})


def _refuse(status: int, _: Request, error: Exception) -> JSONResponse:
    return JSONResponse(Problems(problems=problems_of(error)).model_dump(), getattr(error, "status_code", status))
