"""Conversations: whose they are, and what happens when the model fails."""

import json
import shutil

from browsing import with_model
from playwright.sync_api import expect

import manyfolk

ASKING = {"question": "Why?", "people": [3]}


def last_line(response):
    return json.loads(response.text.splitlines()[-1])


def test_a_conversation_follows_its_run_and_not_the_folders_name(api, study, served):
    manyfolk.Study(study).run(served / "poll", progress=False)
    api.post("/runs/poll/conversations", json=ASKING)
    shutil.move(served / "poll", served / "renamed")
    manyfolk.Study(study | {"seed": 2}).run(served / "poll", progress=False)
    assert api.get("/runs/poll/conversations").json() == []
    (saved,) = api.get("/runs/renamed/conversations").json()
    continued = last_line(
        api.post("/runs/renamed/conversations", json={"question": "And?", "conversation": saved["id"]})
    )
    assert [turn["question"] for turn in continued["turns"]] == ["Why?", "And?"] and continued["arm"] == "control"
    assert api.post("/runs/renamed/conversations", json=ASKING | {"question": "  "}).status_code == 400


def test_a_question_that_got_an_empty_reply_can_be_asked_again(api, study, server, served):
    manyfolk.Study(study).run(served / "poll", progress=False)
    server.fault = lambda number, prompt: "empty" if "Why?" in prompt else None
    assert "gave no reply" in last_line(api.post("/runs/poll/conversations", json=ASKING))["problems"][0]["message"]
    server.fault = lambda number, prompt: None
    assert last_line(api.post("/runs/poll/conversations", json=ASKING))["turns"][0]["replies"]["3"]


def test_a_failing_question_says_why_holds_up_no_other_and_is_cancelled(page, api, study, server, served):
    study |= {"arms": ["control", "warned"], "timeline": [{"tell": "It would cost jobs.", "arms": ["warned"]}]}
    manyfolk.Study(study).run(served / "poll", progress=False)
    server.fault = lambda number, prompt: "drop" if "Stuck?" in prompt else None
    page.goto("/#/run/poll/people/warned")
    for place in (0, 4):
        page.get_by_role("checkbox").nth(place).check()
    page.get_by_role("button", name="Talk to 2 together").click()
    page.keyboard.type("Stuck?\n")
    expect(page.locator(".talk")).to_contain_text("has given no answer")
    assert last_line(api.post("/runs/poll/conversations", json=ASKING))["turns"]
    assert [own["waiting"] for own in api.get("/runs/poll/conversations").json()] == ["Stuck?", None]
    page.get_by_role("button", name="Cancel").click()
    page.get_by_label("Your question").fill("Better?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log").locator("blockquote")).to_have_count(2)

    for arm, question in (("control", "Why?"), ("warned", "Better?")):
        page.get_by_label("Arm").select_option(arm)
        expect(page.locator(".talk li")).to_contain_text([question])
        expect(page.locator(".talk li")).to_have_count(1)


def test_a_real_models_reply_appears_as_it_is_written(page, api, study, served):
    manyfolk.Study(study | {"model": "none"}).run(served / "poll", progress=False)
    with_model(served / "poll", "HuggingFaceTB/SmolLM2-135M-Instruct")
    page.goto("/#/run/poll/people")
    page.get_by_role("button", name="Talk", exact=True).first.click()
    page.keyboard.type("Tell me about your day.\n")
    opening = page.locator(".partial-replies blockquote").evaluate("quote => quote.firstChild.data", timeout=240_000)
    expect(page.get_by_role("log").locator("blockquote")).to_be_visible(timeout=240_000)
    (saved,) = api.get("/runs/poll/conversations").json()
    (reply,) = saved["turns"][0]["replies"].values()
    assert reply.startswith(opening) and len(reply) > len(opening)
    expect(page.get_by_role("log")).to_contain_text(reply)
