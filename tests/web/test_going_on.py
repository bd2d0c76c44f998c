"""Runs that are capped, fail or lose a server, in a real browser."""

import time

from browsing import designed, enter, start
from playwright.sync_api import expect

import manyfolk


def test_a_capped_run_goes_on_under_a_higher_cap(page, study, served, outage):
    start(page, study | {"title": "Capped", "budget": {"prompts": 12}})
    expect(page.get_by_text("Raise budget.prompts")).to_be_visible()
    with outage():
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Change this study").click()
    assert designed(page)["budget"] == {"prompts": "12"}
    page.go_back()
    enter(page, "Cap on prompts", "5000")
    page.get_by_role("button", name="Go on with these caps").click()
    expect(page.get_by_role("link", name="Tables")).to_be_visible()
    assert manyfolk.Run(served / "runs" / "capped").table("usage")["model_prompts"].item() > 12


def test_a_run_that_fails_to_start_is_remembered_and_can_be_changed_or_tried_again(page, study, server, serving):
    server.name = "another"
    start(page, study | {"title": "Wrong"})
    expect(page.get_by_text("has no model 'toy'")).to_be_visible()
    with serving() as restarted:
        (run,) = restarted.get("/runs").json()
    assert (run["title"], run["status"]) == ("Wrong", "failed") and run["started"] and "no model 'toy'" in run["why"]
    page.get_by_role("button", name="Change this study").click()
    expect(page.get_by_label("Model's name")).to_have_value("toy")
    page.go_back()
    server.name = None
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("link", name="Tables")).to_be_visible()


def test_a_models_outage_is_shown_and_stop_does_not_wait_for_it(page, study, server):
    server.fault = lambda number, prompt: None if number < 12 else "hang" if number % 2 else "drop"
    start(page, study | {"title": "Outage"})
    expect(page.get_by_text("The model's server has given no answer")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    clicked = time.monotonic()
    expect(page.get_by_text("It was asked to stop.")).to_be_visible()
    assert time.monotonic() - clicked < 20  # One hanging request alone takes 120 seconds.
    server.fault = lambda number, prompt: None
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("link", name="Tables")).to_be_visible()
