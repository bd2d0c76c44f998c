"""What the browser tests do again and again."""

import json

from playwright.sync_api import expect

from manyfolk.study.document import Document
from manyfolk.study.recorded import run_folder

SLY = "<img src=x onerror=alert(1)>"


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).blur()


def design(page, study):
    page.goto("/#/design/new")
    expect(page.get_by_label("Title")).to_have_value("Should the minimum wage rise?")
    page.get_by_label("Study file").fill(json.dumps(study))
    expect(page.get_by_label("Title")).to_have_value(study["title"])


def start(page, study, button="Start the run"):
    design(page, study)
    page.get_by_role("button", name=button).click()


def designed(page):
    """The study in the design page, once it has every change."""
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save as a file").click()
    return Document.parse(saving.value.path().read_text("utf-8"), "the study").data


def cells(row):
    return row.locator("th, td")


def with_model(folder, model):
    """Makes a run with no model look like one of this model, which is quicker than running it."""
    recorded = run_folder(folder)
    recorded.update(study=recorded.about["study"] | {"model": model})
