import json
import os
import re
import subprocess
from contextlib import suppress

import click
import numpy as np
import pytest

from tests import videos
from tests.aisafe_web.serving import AISAFE


@pytest.fixture(scope="module")
def face(tmp_path_factory):
    return videos.write(
        tmp_path_factory.mktemp("cli") / "face.mp4", videos.pictures(seconds=6)
    ).path


@pytest.fixture
def aisafe(tmp_path):
    def aisafe(*arguments):
        return subprocess.run([*AISAFE, *arguments], cwd=tmp_path, capture_output=True, text=True)

    return aisafe


def test_an_edit_prints_one_json_object_and_leaves_one_file(aisafe, face, tmp_path):
    done = aisafe("pulse", "edit", face, "a:b.mp4", "--json", "--no-check")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["verdict"] == "unverified"
    assert [path.name for path in tmp_path.iterdir()] == ["a:b.mp4"]


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (b"", [], "in.mp4 is empty"),
        (b"not a video", [], "in.mp4 is not a video"),
        (None, ["--bpm", "200"], "bpm must be from 45 to 180, not 200"),
        (None, ["--bpm", "nan"], "bpm must be a number"),
        (None, ["--bpm", "70", "--like", "in.mp4"], "not both"),
        (None, ["--face", "two"], "face must look like 2=remove"),
        (None, ["--like", "absent.mp4"], "does not exist"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(aisafe, face, tmp_path, content, flags, cause):
    (tmp_path / "in.mp4").write_bytes(face.read_bytes() if content is None else content)
    done = aisafe("pulse", "edit", "in.mp4", "out.mp4", *flags)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["in.mp4"]


def test_a_video_with_nobody_in_it_is_not_delivered(aisafe, tmp_path):
    videos.write(tmp_path / "sky.mp4", [np.full((120, 160, 3), (90, 150, 230), np.uint8)] * 30)
    done = aisafe("pulse", "edit", "sky.mp4", "out.mp4")
    assert done.returncode == 3
    assert (
        done.stderr
        == "aisafe: No face or skin was found in sky.mp4, so there is nothing to protect.\n"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["sky.mp4"]


def test_a_file_is_replaced_only_on_request_and_the_input_never(aisafe, face, tmp_path):
    (tmp_path / "out.mp4").write_text("precious")
    assert "--overwrite" in aisafe("pulse", "edit", face, "out.mp4").stderr
    assert (tmp_path / "out.mp4").read_text() == "precious"
    assert aisafe("pulse", "edit", face, "out.mp4", "--overwrite", "--no-check").returncode == 0
    assert len(videos.decoded(tmp_path / "out.mp4")) == 180
    assert "is an input" in aisafe("pulse", "edit", face, face, "--overwrite").stderr
    assert "is an input" in aisafe("pulse", "edit", face.parent, face, "--overwrite").stderr


def test_a_missing_model_says_how_to_get_it(aisafe, face, tmp_path, monkeypatch):
    monkeypatch.setenv("AISAFE_MODELS", str(tmp_path / "none"))
    done = aisafe("pulse", "read", face)
    assert done.returncode == 2
    assert "aisafe models fetch" in done.stderr
    listed = json.loads(aisafe("models", "list", "--json").stdout)["models"]
    assert listed and all(model["licence"] and not model["present"] for model in listed)


def commands(command, path=("aisafe",)):
    yield " ".join(path), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*path, name))


def test_every_command_has_examples_and_they_use_flags_that_exist():
    from aisafe_web.main import cli

    for called, command in commands(cli):
        lines = [line for line in command.epilog.splitlines() if called in line]
        assert lines, f"{called} has no example"
        if not isinstance(command, click.Group):
            flags = {flag for param in command.params for flag in param.opts}
            assert set(re.findall(r"--[a-z-]+", " ".join(lines))) <= flags, called


def test_a_missing_argument_shows_the_usage(aisafe, face):
    done = aisafe("pulse", "edit", face)
    assert done.returncode == 2
    assert done.stderr.endswith("aisafe pulse edit [OPTIONS] VIDEO... OUT\n")


def test_a_terminal_gets_a_progress_bar(face):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    pytest.importorskip("termios").tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen([*AISAFE, "pulse", "read", face], stdout=subprocess.PIPE, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:  # Linux ends it with an error
            while piece := terminal.read(4096):
                shown += piece
    assert re.search(rb"Reading the pulse +\d+%\|", shown)
