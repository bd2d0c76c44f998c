import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from pin_surface import pinned, surface
from ruamel.yaml import YAML
from study_keys import block_of
from write_reference import WRITERS

from manyfolk.study.schema import JoinedStudy
from manyfolk.study.study import example_files

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def test_nothing_public_has_been_removed_changed_or_added_unawares():
    now, promised = surface(), pinned()
    assert not sorted(promised - now), "These have been promised to users. Bring them back."
    assert not sorted(now - promised), "These are new. If they can be kept for good, run tools/pin_surface.py."


@pytest.mark.parametrize("file", WRITERS, ids=lambda file: file.name)
def test_the_reference_is_current(file):
    is_current = file.read_text("utf-8") == WRITERS[file]()
    assert is_current, "Run tools/write_reference.py."


def test_every_key_is_described():
    blocks = block_of(JoinedStudy).with_inner()
    assert not [(block.place, key.name) for block in blocks for key in block.keys if not key.meaning]


def as_an_editor_reads(text):
    return json.loads(json.dumps(YAML(typ="safe").load(text), default=str))


@pytest.fixture(scope="module")
def editor():
    schema = json.loads((ROOT / "docs" / "study.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_an_editor_accepts_the_examples_and_the_manuals_studies(editor):
    texts = [file.read_text("utf-8") for file in example_files().values()]
    texts += [text for page in PAGES for text in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.S)]
    for text in texts:
        editor.validate(as_an_editor_reads(text))


@pytest.mark.parametrize(
    "text",
    ["people: {sise: 5}", "seed: many", "worlds: {social: {ranking: age}}", "topics: {guns: {abut: guns}}"],
)
def test_an_editor_marks_a_mistake(editor, text):
    assert not editor.is_valid(as_an_editor_reads(text))


def test_the_manual_stays_short_enough_to_read():
    written = [ROOT / "README.md", *(page for page in ROOT.glob("docs/**/*.md") if page not in WRITERS)]
    assert sum(len(page.read_text("utf-8").split()) for page in written) <= 29_000


def test_the_index_links_to_every_page():
    linked = re.findall(r"\]\(([^)#]*)", (ROOT / "docs" / "README.md").read_text("utf-8"))
    assert not set(ROOT.glob("docs/*/*.md")) - {ROOT / "docs" / file for file in linked}


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {file}#{anchor}")
    assert not broken
