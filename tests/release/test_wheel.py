import ast
import inspect
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import httpx2

from manyfolk.features.registry import FEATURES

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src" / "manyfolk"


def files_in(package):
    return {file.relative_to(package) for file in package.rglob("*.*") if "__pycache__" not in file.parts}


def test_the_wheel_polls_and_serves_outside_the_checkout(tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    alone = ["--quiet", "--no-deps", "--no-index"]
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", "install", *alone, "--no-compile", "-t", site, wheel], check=True)
    assert files_in(site / "manyfolk") == files_in(SOURCE)

    elsewhere.mkdir()
    there = {"cwd": elsewhere, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
    found = subprocess.check_output([sys.executable, "-c", "import manyfolk; print(manyfolk.__file__)"], **there)
    assert Path(found).is_relative_to(site)
    command = site / "bin" / "manyfolk"
    small = ["--set", "model=none", "--set", "people.size=500", "--set", "groups=party"]
    assert "report.html" in subprocess.check_output([command, "run", "poll", *small], **there)
    with subprocess.Popen([command, "serve", "--port", "0"], stdout=subprocess.PIPE, **there) as server:
        try:
            with httpx2.Client(base_url=server.stdout.readline().split()[-1], trust_env=False, timeout=120) as app:
                assert [run["status"] for run in app.get("api/v1/runs").json()] == ["done"]
                assert all(app.get(path).is_success for path in ("", "app.js", "report.css"))
                features = app.get("api/internal/features").json()
                assert [feature["name"] for feature in features] == [
                    feature.name for feature in FEATURES if Path(inspect.getfile(feature)).with_name("static").is_dir()
                ]
                assert all("export" in app.get(feature["script"]).text for feature in features)
        finally:
            server.kill()


def test_what_is_imported_is_what_is_declared():
    def plain(name):
        return re.sub(r"[-_.]", "-", re.match(r"[\w.-]+", name)[0]).lower()

    imported = set()
    for file in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                imported |= {name.partition(".")[0] for name in names}
    homes = packages_distributions()
    used = {plain(homes.get(name, [name])[0]) for name in imported - sys.stdlib_module_names - {"manyfolk"}}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [own for extra, needs in project["optional-dependencies"].items() if extra != "dev" for own in needs]
    assert used == set(map(plain, [*project["dependencies"], *extras]))
