"""Times the app's pages for ten thousand and a million voters, alone and while a model is at work, and the frame rate
of a town's replay. It needs chromium on PATH. Runs are kept in FOLDER, and made only if they are missing.

Usage: python benchmarks/web.py FOLDER
"""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from uuid import uuid4

import httpx2
from playwright.sync_api import sync_playwright

import manyfolk

SIZES = {"few": 10_000, "many": 1_000_000}
PAGES = {
    "results": ("GET", "/cards", None),
    "election": ("GET", "/election", None),
    "filter": ("POST", "/people", {"filters": {"state": "PA", "vote": "Republican"}}),
    "person": ("GET", "/people/77", None),
}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
COUNT_FRAMES = """async () => {
    const nextFrame = () => new Promise(requestAnimationFrame);
    const began = await nextFrame();
    let frames = 0;
    let now = began;
    while (now - began < 5000) {
        now = await nextFrame();
        frames++;
    }
    return (1000 * frames) / (now - began);
}"""
ANIMATE_EMPTY_CANVAS = """() => {
    const canvas = Object.assign(document.createElement("canvas"), {width: 740, height: 560});
    const pen = document.body.appendChild(canvas).getContext("2d");
    function clear() {
        pen.fillRect(0, 0, 1, 1);
        pen.clearRect(0, 0, 740, 560);
        requestAnimationFrame(clear);
    }
    clear();
}"""


def timed(api, run, page, times=7):
    """The seconds that a page's first request takes, the median of its later ones, and the bytes of its response."""
    method, path, body = PAGES[page]
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        response = api.request(method, f"/internal/runs/{run}{path}", json=body).raise_for_status()
        seconds.append(time.perf_counter() - started)
    return seconds[0], statistics.median(seconds[1:]), len(response.content)


def replay(address):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.set_viewport_size({"width": 1280, "height": 900})
        page.evaluate(ANIMATE_EMPTY_CANVAS)
        empty = page.evaluate(COUNT_FRAMES)
        page.goto(f"{address}#/run/town/town")
        page.get_by_role("button", name="Play").click()
        print(
            f"frames a second: {page.evaluate(COUNT_FRAMES):.0f} with 10,000 people, {empty:.0f} with an empty canvas"
        )


def while_a_model_works(api):
    study = f"title: Busy\nquestions:\n  q: {{text: 'Do you like {uuid4()}?', options: [Yes, No]}}"
    name = api.post("/v1/runs", json={"text": study}).json()["name"]
    while not api.get(f"/v1/runs/{name}").json()["progress"]:
        time.sleep(0.5)
    time.sleep(5)
    busy = {page: timed(api, "many", page)[1] for page in PAGES}
    assert api.patch(f"/v1/runs/{name}", json={"action": "stop"}).is_success, "It ended before the pages were timed."
    print("while a model works:", ", ".join(f"{page} {seconds:.2f} s" for page, seconds in busy.items()))


def main(folder):
    for name, size in SIZES.items():
        manyfolk.Study("election-2020", {"people.size": size}).run(folder / name)
    manyfolk.Study("town-day").run(folder / "town")
    command = [sys.executable, "-c", "from manyfolk.cli import main; main()", "serve", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            api = httpx2.Client(base_url=f"{address}api", timeout=120, trust_env=False)
            api.get("/internal/runs/town/cards")
            for page in PAGES:
                (first, few, _), (many_first, many, size) = (timed(api, run, page) for run in SIZES)
                print(
                    f"{page:9} {few:.3f} s and {many:.3f} s, ratio {many / few:.1f}; "
                    f"first {first:.2f} s and {many_first:.2f} s; {size / 1000:.0f} kB"
                )
            replay(address)
            while_a_model_works(api)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
