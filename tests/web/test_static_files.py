import mimetypes
import re
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import manyfolk
from manyfolk.web.app import create_app
from manyfolk.web.served import Served


@pytest.mark.parametrize(("file", "kind"), [("features.js", "text/javascript"), ("app.css", "text/css")])
def test_a_file_keeps_its_type_whatever_the_system_says(tmp_path, file, kind):
    mimetypes.add_type("text/plain", "." + file.partition(".")[2])
    reply = TestClient(create_app(Served(tmp_path)), base_url="http://localhost").get(f"/{file}")
    assert reply.headers["content-type"].startswith(kind)


def test_the_apps_styles_leave_the_reports_classes_alone():
    """The report's sections are shown inside the app, where a class with two meanings garbles them."""
    source = Path(manyfolk.__file__).parent
    attributes = (
        re.findall(r'class="([\w -]+)', file.read_text("utf-8")) for file in source.rglob("templates/**/*.html")
    )
    of_report = {name for found in attributes for attribute in found for name in attribute.split()}
    sheets = "\n".join(file.read_text("utf-8") for file in source.rglob("static/*.css"))
    of_app = set(re.findall(r"^(?:\.manyfolk )?\.([\w-]+)(?: \w+)? \{", sheets, re.M))
    assert "meter" in of_app and "card" in of_report
    assert of_app & of_report == set()
