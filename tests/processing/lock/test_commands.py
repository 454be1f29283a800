import json
import os
import subprocess
import sys

import pytest

from tests.aisafe_web.serving import AISAFE
from tests.processing.lock.running import KEY, picture

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
KILLED_AT_A_CHECKPOINT = """
import os, signal
from processing import cli
from processing.lock import resuming
write = resuming.write_sealed
resuming.write_sealed = lambda *given: (write(*given), os.kill(os.getpid(), signal.SIGKILL))
cli.main()
"""


@pytest.fixture
def lock(tmp_path):
    def lock(*arguments, **env):
        command = [*AISAFE, "lock", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, env=ONE_THREAD | env
        )

    return lock


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_a_killed_training_is_finished_by_the_same_command(lock, shapes, tmp_path):
    arguments = ["train", shapes, "--out", "model", "--key", "my.key", "--epochs", "1", "--json"]
    arguments += ["--no-baseline", "--guesses", "5", "--keep-unprotected"]
    subprocess.run([sys.executable, "-c", KILLED_AT_A_CHECKPOINT, "lock", *arguments], cwd=tmp_path)
    mistyped = lock(*(item if item != "my.key" else "mu.key" for item in arguments))
    assert "an unfinished run needs its own key" in mistyped.stderr
    key = (tmp_path / "my.key").read_text()
    done = lock(*arguments)
    report = json.loads(done.stdout)
    assert done.returncode == 0 and report["resumed"]
    assert report["accuracy"].keys() >= {"key", "no_key", "best_guess"}
    assert names(tmp_path) == ["model", "model/model.lock", "model/report.json", "my.key"]
    assert (tmp_path / "my.key").read_text() == key and key.strip() not in done.stdout
    assert (tmp_path / "my.key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train data.zip --out new --key new/keys/my.key", "in the model's folder"),
        ("predict data.zip --model old --key old/my.key", "in the model's folder"),
        ("export old/model.lock --key old/my.key --out a.onnx", "in the model's folder"),
        ("train data.zip --out old --key new.key", "model.lock exists already"),
        ("train data.zip --out new --key new.key --size 300", "size must be from 28 to 224"),
        ("train data.zip --out new --key data.zip", "not a key"),
        ("apply data.zip --out new --key absent.key", "does not exist"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(lock, tmp_path, command, cause):
    (tmp_path / "old").mkdir()
    for name in ("data.zip", "old/model.lock", "old/my.key"):
        (tmp_path / name).write_text("precious")
    before, done = names(tmp_path), lock(*command.split())
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and cause in line
    assert names(tmp_path) == before


def test_keying_a_folder_keeps_its_layout_and_loads_no_torch(lock, trained, tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    picture("cross").save(tmp_path / "in/deep/a.jpg")
    (tmp_path / "my.key").write_text(f"\ufeff{KEY.text()}\r\n")  # as Notepad saves it
    arguments = ("apply", "in", "--model", trained.folder, "--key", "my.key", "--out", "out")
    done = lock(*arguments, PYTHONPROFILEIMPORTTIME="1")
    assert names(tmp_path / "out") == ["deep", "deep/a.png"]
    assert "numpy" in done.stderr and "torch" not in done.stderr


def test_keying_a_folder_into_itself_never_replaces_an_original(lock, tmp_path):
    (tmp_path / "in").mkdir()
    picture("cross").save(original := tmp_path / "in/a.png")
    before = original.read_bytes()
    (tmp_path / "my.key").write_text(KEY.text())
    done = lock("apply", "in", "--key", "my.key", "--out", "in/../in", "--overwrite")
    assert "is an input" in done.stderr and original.read_bytes() == before
