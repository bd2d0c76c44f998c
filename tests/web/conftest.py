import re
import shutil
import socket
import time
from contextlib import contextmanager
from threading import Thread

import httpx2
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from manyfolk.web.app import API, INTERNAL, create_app
from manyfolk.web.served import Served

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def served(tmp_path):
    (tmp_path / "served").mkdir()
    return tmp_path / "served"


@pytest.fixture
def serving(served):
    @contextmanager
    def serve(token=None):
        app = create_app(Served(served.resolve()), token)
        server, listening = (
            uvicorn.Server(uvicorn.Config(app, log_level="error")),
            socket.create_server(("127.0.0.1", 0)),
        )
        thread = Thread(target=server.run, args=([listening],))
        thread.start()
        try:
            with httpx2.Client(
                base_url=f"http://127.0.0.1:{listening.getsockname()[1]}{API}", timeout=60, trust_env=False
            ) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()

    return serve


@pytest.fixture
def api(serving):
    with serving() as client:
        yield client


@pytest.fixture
def internal(api):
    with httpx2.Client(base_url=api.base_url.join(INTERNAL), timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def until(api):
    def wait(name, status):
        for _ in range(900):
            if (found := api.get(f"/runs/{name}").json()).get("status") == status:
                return found
            time.sleep(0.1)
        raise AssertionError(found)

    return wait


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def outage(page):
    """Within this context, the server is down as far as the page can tell."""

    @contextmanager
    def down():
        page.route("**/api/**", lambda route: route.abort("connectionrefused"))
        yield
        page.unroute("**/api/**")

    return down


def _is_fault(message):
    """The browser also logs refusals and outages, which the pages are meant to meet."""
    return message.type == "error" and not re.search(r"status of (400|409)|ERR_CONNECTION_REFUSED", message.text)


@pytest.fixture
def page(browser, api):
    """It fails the test on any console error, and on any request to elsewhere, which it does not let out."""
    home, faults = str(api.base_url.join("/")), []
    expect.set_options(timeout=60_000)
    with browser.new_context(base_url=home) as context:
        context.route(
            lambda url: not url.startswith(home), lambda route: (faults.append(route.request.url), route.abort())
        )
        page = context.new_page()
        page.on("console", lambda message: _is_fault(message) and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.goto("/")
        yield page
    assert not faults
