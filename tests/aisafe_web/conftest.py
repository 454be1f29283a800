import pytest
from django.core.cache import cache

from aisafe_web.jobs.lanes import LANES
from processing.registry import TOOLS
from tests.aisafe_web.backing import MISSING, Backing
from tests.aisafe_web.serving import TOY_AISAFE, Server
from tests.aisafe_web.toy import TOY


@pytest.fixture(scope="session")
def toy_server(tmp_path_factory):
    home = tmp_path_factory.mktemp("toy") / "home"
    with Server(home, TOY_AISAFE, OPEN_SIGNUP="1") as running:
        yield running


@pytest.fixture(scope="session")
def toy_api(toy_server):
    return toy_server.api("owner")


@pytest.fixture(scope="session")
def backing():
    """PostgreSQL, Redis and an S3 server."""
    if MISSING:
        pytest.skip(f"This needs {', '.join(MISSING)}: see what `./run test` says.")
    with Backing() as running:
        yield running


@pytest.fixture
def site(transactional_db, settings, tmp_path, monkeypatch):
    """The app inside this process, empty, with the toy tool and no worker."""
    monkeypatch.setitem(TOOLS, "toy", TOY)
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.SCRATCH_FOLDER = tmp_path / "scratch"
    settings.SCRATCH_FOLDER.mkdir()
    cache.clear()
    for lane in LANES:
        lane.huey.flush()


@pytest.fixture
def owner(site, django_user_model):
    return django_user_model.objects.create_user("owner", password="correct horse battery")


@pytest.fixture
def owners_client(client, owner):
    client.force_login(owner)
    return client
