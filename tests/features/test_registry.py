"""A feature joins through the registry alone, and the rest of manyfolk hardly names any."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import manyfolk
from manyfolk.features.registry import FEATURES

SOURCE = Path(manyfolk.__file__).parent
GUIDE = Path(__file__).parents[2] / "docs" / "how-to" / "add-a-feature.md"
MOST_FILES = 8
BUILT_ON = {"survey": ["election", "discussion"]}

# The schema is joined when it is first imported, so the registry is changed in a process of its own.
REGISTER = """
import sys
from manyfolk.features import registry
registry.FEATURES += (LotteryFeature,)
from manyfolk.cli import main
sys.argv[0] = "manyfolk"
main()
"""


@pytest.fixture
def with_lottery(tmp_path):
    """Runs a command of a manyfolk whose registry also has the feature that the guide builds."""
    (code,) = re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.S)
    (tmp_path / "lottery.py").write_text(code + REGISTER)
    return lambda *words: subprocess.run(
        [sys.executable, "lottery.py", *words], cwd=tmp_path, capture_output=True, text=True, check=False
    )


def test_a_feature_with_a_setting_a_table_and_a_section_needs_only_the_registry(with_lottery, tmp_path):
    (tmp_path / "s.yaml").write_text("model: none\npeople: {size: 50}\narms: [control]\nlottery: {winners: 3}\n")
    done = with_lottery("run", "s.yaml", "--out", "run")
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "run" / "run.json").read_text())["study"]["lottery"] == {"winners": 3}
    counted = with_lottery("query", "run", "select count(distinct person) as people from lottery_winners")
    assert counted.stdout.split() == ["people", "3"]
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert "<h2>The lottery</h2>" in page and "3 people won." in page

    (tmp_path / "s.yaml").write_text("model: none\nlottery:\n  winers: 3\n")
    refused = with_lottery("run", "s.yaml", "--out", "other")
    assert refused.returncode == 2 and "line 3" in refused.stderr and "winners" in refused.stderr


@pytest.mark.parametrize("name", [feature.name for feature in FEATURES])
def test_few_files_outside_a_features_folder_name_it(name):
    # "Survey" is also the plain word for a file of real respondents, so only the feature's package counts.
    named = re.compile(r"features\.survey\b" if name == "survey" else rf"(?<![a-z]){name}(?!Sim)", re.IGNORECASE)
    sources = [file for suffix in ("py", "js", "html", "css") for file in SOURCE.rglob(f"*.{suffix}")]
    inside = [SOURCE / "features" / own for own in (name, *BUILT_ON.get(name, ()))]
    outside = [file for file in sources if not any(map(file.is_relative_to, inside))]
    naming = [str(file.relative_to(SOURCE)) for file in outside if named.search(file.read_text("utf-8"))]
    assert len(naming) <= MOST_FILES, naming
