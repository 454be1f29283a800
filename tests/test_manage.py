"""`python manage.py`, as someone who knows Django uses it."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from urllib.request import urlopen

import psutil
import pytest

from tests import checkout
from tests.aisafe_web.serving import eventually, is_running


@pytest.fixture
def env(tmp_path):
    environment = os.environ | {"AISAFE_HOME": str(tmp_path / "home")}
    return {name: value for name, value in environment.items() if not name.startswith("DJANGO")}


def test_the_usual_commands_work(env):
    def manage(*arguments):
        command = [sys.executable, checkout.ROOT / "manage.py", *arguments]
        secret = {"DJANGO_SUPERUSER_PASSWORD": "correct horse"}
        return subprocess.check_output(command, env=env | secret, text=True)

    assert "No changes detected" in manage("makemigrations", "--check")  # runs the checks too
    manage("migrate")
    manage("createsuperuser", "--noinput", "--username", "root", "--email", "")
    code = """
from django.test import Client
client = Client(SERVER_NAME="localhost")
client.post("/accounts/login/", {"login": "root", "password": "correct horse"})
print(User.objects.count(), client.get("/admin/accounts/user/").status_code)
"""
    assert manage("shell", "-c", code).endswith("1 200\n")


def test_runserver_has_a_worker_reloads_a_template_and_leaves_nothing_running(env, tmp_path):
    project, log = checkout.copy_to(tmp_path / "project"), tmp_path / "log"
    with log.open("w") as output:
        command = [sys.executable, project / "manage.py", "runserver", "0"]
        server = subprocess.Popen(command, env=env, stdout=output, start_new_session=True)

    def addresses():
        assert server.poll() is None
        return re.findall(r"http://\S+", log.read_text())

    try:
        assert urlopen(f"{eventually(addresses)[0]}/healthz").status == 200
        (reloader,) = psutil.Process(server.pid).children()
        (home := project / "templates" / "home.html").write_text("Edited")
        eventually(lambda: not is_running(reloader) or home.touch())  # it may not have looked yet
        assert urlopen(eventually(lambda: addresses()[1:])[0]).read() == b"Edited"
        everything = psutil.Process(server.pid).children(recursive=True)
        server.terminate()
        eventually(lambda: not any(map(is_running, everything)))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
