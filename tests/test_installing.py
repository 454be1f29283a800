"""AISafe as someone installs it, outside the checkout. Its dependencies are the ones at hand."""

import json
import os
import re
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from processing.registry import TOOLS
from tests import checkout, videos
from tests.aisafe_web.serving import Api, Server

OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def install(folder, what):
    """Return a new environment's programs. A path in a .pth brings no editable install with it."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", "--no-compile", what)
    names = "aisafe, aisafe_web, processing"
    assert run(python, "-P", "-c", f"import {names}; print({names})").count(str(packages)) == 3
    assert all((packages / name / "py.typed").exists() for name in ("aisafe", "processing"))
    return folder / "bin"


def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", source.parent, source)
    (built,) = source.parent.glob("aisafe-*.whl")
    return built


def repository(source):
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org")
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--no-gpg-sign", "-qm", "All"]):
        run(*git, *command)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, repository])
def test_an_installation_serves_its_pages_and_edits_a_pulse(tmp_path, monkeypatch, package):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source = checkout.copy_to(tmp_path / "source")
    aisafe = str(install(tmp_path / "environment", package(source)) / "aisafe")
    source.rename(tmp_path / "gone")
    with Server(tmp_path / "home", [aisafe]) as server:
        visitor = Api(server, "")
        pages = "".join(visitor.call("GET", url).body.decode() for url in ("/", "/api/docs/"))
        assert all(tool.title in pages for tool in TOOLS.values())
        linked = set(re.findall(r'"(/static/[^"]+)"', pages))
        assert "/static/css/base.css" in linked
        for url in [*linked, "/static/report/report.css", "/static/admin/css/base.css"]:
            assert visitor.call("GET", url).status == 200, url
    videos.write(tmp_path / "in.mp4", videos.pictures())
    said = json.loads(run(aisafe, "pulse", "edit", "in.mp4", "out.mp4", "--bpm", "120", "--json"))
    assert said["files"] == ["out.mp4"]
    assert abs(videos.strongest_bpm(videos.hue_of(videos.decoded("out.mp4"))) - 120) <= 5


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("pul", "pulse"), ("pulse edit --bp", "--bpm"), ("cloak --strength h", "high")],
)
def test_the_documented_line_gives_bash_completion(typed, offered):
    (line,) = re.findall(r"`(eval .*bash_source.*)`", checkout.doc("installing.md"))
    press_tab = (
        f"COMP_WORDS=(aisafe {typed}); COMP_CWORD={len(typed.split())}; "
        '$(complete -p aisafe | grep -o "_aisafe\\w*") aisafe; echo "${COMPREPLY[@]}"'
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert run("bash", "-c", f"{line}; {press_tab}", env=os.environ | {"PATH": path}).split() == [
        offered
    ]
