"""The dashboard as people use it: a real service, in Debian's Chromium."""

import re
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import program, wait_for
from visiting import PASSWORD, PERSON
from watched import BELT, config_of

import harken
from harken.datasets.simulation import simulate, to_table

AXE = Path(__file__).parents[3] / ".venv/node_modules/axe-core/axe.min.js"
PHONE = {"width": 360, "height": 740}

expect.set_options(timeout=20_000)


@pytest.fixture
def page():
    if not program("chromium") or not AXE.exists():
        pytest.skip("Chromium or axe-core is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page, faults = browser.new_page(viewport=PHONE), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent))
        yield page
        assert not faults


def audit(page):
    page.evaluate(AXE.read_text())
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("axe.run({rules: {'target-size': {enabled: true}}})")["violations"]
        assert not [(page.url, scheme, each["id"], each["nodes"][0]["html"]) for each in found]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def sign_in(page, address, name="daughter", password=PASSWORD):
    page.goto(address)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").wait_for()


def run(*arguments):
    command = [sys.executable, "-m", "harken", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def replay(served, recording, folder):
    to_table(recording).write_csv(path := folder / "played.csv")
    run("replay", path, "--to", served.url, "--token", BELT, "--speed", 100)


def tab_to(page, name):
    for _ in range(15):
        page.keyboard.press("Tab")
        if name in page.evaluate("document.activeElement.textContent"):
            return page.keyboard.press("Enter")
    raise AssertionError(f"{name} cannot be reached by keyboard")


def test_from_a_real_fall_to_an_acknowledged_alert(page, serve, inbox, public, tmp_path):
    served = serve(config_of())
    sign_in(page, served.url)
    expect(page.get_by_role("heading", level=1)).to_contain_text("No alerts")
    recording = next(item for item in public("sisfall") if item.episodes.falls).recording
    replay(served, recording, tmp_path)
    expect(page.get_by_role("heading", level=1)).to_have_text("1 alert needs an answer")
    expect(page.locator("#announcer")).to_have_text("1 alert waits for an answer.")
    audit(page)

    page.goto(wait_for(lambda: inbox.titled("Fall"))[0].link)
    expect(page.get_by_role("img", name="The force on the device")).to_be_visible()
    audit(page)
    tab_to(page, "Acknowledge as daughter")
    expect(page.get_by_text("Was it real?")).to_be_visible()
    tab_to(page, "It was real")
    expect(page.get_by_text("Marked as real by daughter")).to_be_visible()
    audit(page)
    (alert,) = served.get("/api/alerts")
    assert (alert["open"], alert["acknowledged_by"], alert["real"]) == (False, "daughter", True)
    assert wait_for(lambda: inbox.titled("(acknowledged)"))

    page.goto(served.url)
    served.kill()
    expect(page.locator("#lost")).to_contain_text("No connection to Harken")
    audit(page)
    served.start()
    expect(page.locator("#lost")).to_have_text("")
    assert page.url == f"{served.url}/"


def test_from_a_corrected_label_to_a_trained_model(page, serve, tmp_path):
    served = serve(config_of())
    script = ("walking", 60), ("stand_to_sit", 3), ("sitting", 60), ("sit_to_stand", 3)
    replay(served, simulate([*script, ("walking", 30)]).recording, tmp_path)
    episodes = wait_for(lambda: (all := served.get(f"/api{PERSON}/episodes"))[3:] and all)
    sitting = next(each for each in episodes if each["label"] == "sitting")
    sign_in(page, served.url)
    page.goto(
        f"{served.url}{PERSON}/timeline?day={sitting['start'][:10]}&hour={sitting['start'][11:13]}"
    )
    page.get_by_role("link", name="Correct Sitting").first.click()
    page.get_by_label("To", exact=True).fill(sitting["end"][11:19])
    page.get_by_label("Activity").fill("knitting")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove Knitting")).to_be_visible()
    audit(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download for training").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "taught")
    run("train", tmp_path / "taught", "-o", tmp_path / "taught.harken")
    another = simulate([("walking", 30), *script[1:3]], seed=1).recording
    found = harken.predict(tmp_path / "taught.harken", another).episodes.seconds_by_label()
    assert list(found)[:2] == ["knitting", "walking"]


def test_the_live_demo_and_every_page_of_it(page):
    command = [sys.executable, "-m", "harken", "demo", "--live"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            line = next(line for line in demo.stdout if line.startswith("Open"))
            address, password = re.search(r"Open (\S+) .* (\S+)$", line).groups()
            page.goto(address)
            audit(page)
            sign_in(page, address, "demo", password)
            own = (PERSON + each for each in ("/week", "/timeline", "/trends?weeks=52", ""))
            for path in ("/homes/flat", "/nowhere", *own):
                page.goto(address + path)
                audit(page)
            page.locator("#day .lane").first.click(position={"x": 110, "y": 5})
            expect(page.get_by_role("heading", name="08:00 to 09:00")).to_be_visible()
            page.locator(".lane").first.click()
            expect(page.get_by_label("From")).to_have_value(re.compile("^08:"))
            page.get_by_role("link", name="1 alert needs an answer").click(timeout=60_000)
            assert "Acknowledge: http" in next(x for x in demo.stdout if x.startswith("To family"))
            page.get_by_role("link", name="Alerts").click()
            audit(page)
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
