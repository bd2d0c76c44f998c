import mimetypes

import pytest
from fastapi.testclient import TestClient

from manyfolk.web.app import create_app
from manyfolk.web.served import Served


@pytest.mark.parametrize(("file", "kind"), [("features.js", "text/javascript"), ("app.css", "text/css")])
def test_a_file_keeps_its_type_whatever_the_system_says(tmp_path, file, kind):
    mimetypes.add_type("text/plain", "." + file.partition(".")[2])
    reply = TestClient(create_app(Served(tmp_path)), base_url="http://localhost").get(f"/{file}")
    assert reply.headers["content-type"].startswith(kind)
