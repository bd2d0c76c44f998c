"""Mock servers, and models connected to them."""

from contextlib import ExitStack

import pytest
from mock_server import MockServer

from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.server import retry
from manyfolk.predictors.backends.server.backend import ServerModel
from manyfolk.predictors.backends.server.settings import ServerSettings


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_WAIT", 0.0001)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda **switches: stack.enter_context(
            MockServer(**{"probabilities": lambda prompt, options: (0.7, 0.3)} | switches)
        )


@pytest.fixture
def build(tmp_path):
    return lambda url, **settings: ServerModel(ServerSettings(**{"server": url, "name": "m"} | settings), tmp_path)


@pytest.fixture
def connect(build):
    def connected(server, /, **settings):
        model = build(server.url, **settings)
        model.connect(Meter())
        server.requests.clear()
        server.sold.clear()
        server.billed_tokens = 0
        return model

    return connected
