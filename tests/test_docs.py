"""The commands and programs that the docs show do run."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from household import as_table, lived
from puppet import acted, coloured, write_video
from real_files import real_export

from harken.cli.app import app
from harken.monitor.config.loading import load_config
from harken.monitor.config.passwords import hash_of
from harken.monitor.ingest.messages import Message

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]


def fenced(page, kinds):
    return re.findall(rf"```({kinds})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = (line for _, text in fenced(page, "sh|console") for line in text.splitlines())
    found = filter(None, (re.search(r"(?:^|\$ |&& )harken (.*)", line) for line in lines))
    return [shlex.split(each[1], comments=True) for each in found]


def blocks(page):
    found = fenced(page, "sh|python")
    return [(kind, text) for kind, text in found if kind == "python" or text.startswith("harken")]


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, command, own_folder, home_folder):
    names = {}
    for kind, text in blocks(page):
        if kind == "python":
            exec(text, names)
            continue
        for line in text.splitlines():
            result = command(*shlex.split(line, comments=True)[1:])
            assert result.code == 0, result.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_live_example_raises_the_fall(capsys):
    runpy.run_path(str(ROOT / "examples" / "live.py"))
    assert capsys.readouterr().out.count(": fall from") == 1


def test_the_readmes_commands_run_on_real_files(command, public):
    public("uci-hapt")
    shutil.copy(real_export("physics-toolbox/x.csv"), "my-recording.csv")
    shutil.copy(real_export("axivity/ax3_testfile.cwa"), "walk.cwa")
    as_table(lived(3).recording).write_csv("history.csv")
    frames = coloured(acted(["wave"], 0).recording).streams[0].store
    write_video(Path("hall.mp4"), frames.images, frames.time_s)
    # The browser's tests run the live demo.
    for arguments in (each for each in commands(ROOT / "README.md") if "--live" not in each):
        result = command(*arguments)
        assert result.code == 0, result.err
        assert Path(arguments[-1]).stat().st_size


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands_too_long_to_run_here_are_at_least_understood(page):
    for name, *arguments in commands(page):
        typer.main.get_command(app).commands[name].make_context(name, arguments)


def test_the_services_examples_are_taken(tmp_path, monkeypatch):
    pages = "service-config.md", "dashboard.md"
    text = "".join(text for page in pages for _, text in fenced(ROOT / "docs" / page, "toml"))
    for name in re.findall(r"\$\{(\w+)\}", text):
        value = hash_of("a password") if "HASH" in name else f"json://127.0.0.1/{name}"
        monkeypatch.setenv(name, value)
    (tmp_path / "home.toml").write_text(text)
    assert list(load_config(tmp_path / "home.toml").users) == ["daughter"]
    ((_, messages),) = fenced(ROOT / "docs/service-devices.md", "json")
    assert all(map(Message.model_validate_json, messages.splitlines()))
