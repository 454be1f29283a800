"""Who may open the live sockets, and what each viewer is given. No engine runs here."""

from contextlib import asynccontextmanager
from functools import wraps

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator

from aisafe_web.asgi import application
from aisafe_web.live.models import OutputLink
from aisafe_web.live.sockets import base, output
from aisafe_web.live.wire import NOT_UNDERSTOOD, Chunk
from aisafe_web.origin import is_own_origin

HOST, PATIENCE_S = "127.0.0.1:8000", 60


def in_a_loop(test):
    @wraps(test)
    def run(**fixtures):
        async_to_sync(test)(**fixtures)

    return run


def dial(name, client=None, origin=f"http://{HOST}"):
    cookie = f"aisafe_session={client.cookies['aisafe_session'].value}" if client else ""
    headers = {b"host": HOST, b"origin": origin, b"cookie": cookie}
    pairs = [(key, value.encode()) for key, value in headers.items()]
    return WebsocketCommunicator(application, f"/ws/live/{name}/", pairs)


@asynccontextmanager
async def connected(name, client=None):
    socket = dial(name, client)
    assert (await socket.connect(PATIENCE_S))[0]
    yield socket
    await socket.disconnect(timeout=PATIENCE_S)


async def heard(socket):
    """The next thing that is not a tick: a chunk, a note's text, or "closed"."""
    while True:
        message = await socket.receive_output(PATIENCE_S)
        if message["type"] == "websocket.close":
            return "closed"
        if message.get("bytes"):
            return Chunk.unpack(message["bytes"])
        if '"tick"' not in message["text"]:
            return message["text"]
        await socket.send_to(message["text"])


class Camera:
    keyframes_requested = 0

    def request_keyframe(self):
        self.keyframes_requested += 1


async def watching(socket, owner):
    secret = await sync_to_async(OutputLink.issue)(owner)
    await socket.send_json_to({"type": "watch", "secret": secret})
    assert "watching" in await heard(socket)


@pytest.mark.parametrize("name", ["camera", "check"])
@in_a_loop
async def test_a_camera_needs_a_login_and_our_own_origin(owners_client, name):
    for socket in (dial(name), dial(name, owners_client, "http://127.0.0.1:8001")):
        assert not (await socket.connect(PATIENCE_S))[0]
        await socket.disconnect(timeout=PATIENCE_S)
    async with connected(name, owners_client) as socket:
        assert (await socket.receive_json_from(PATIENCE_S))["type"] == "tick"


@pytest.mark.parametrize(
    ("origin", "host", "allowed"),
    [
        ("http://localhost:8000", "localhost:8000", True),
        ("http://[::1]:8000", "[::1]:8000", True),
        ("http://localhost:3000", "localhost:8000", False),
        ("http://localhost", "localhost:8000", False),
        ("http://other.invalid", "other.invalid", False),
        ("null", "localhost:8000", False),
        ("", "localhost:8000", False),
    ],
)
def test_an_origin_must_match_in_host_and_port(origin, host, allowed):
    assert is_own_origin({b"origin": origin.encode(), b"host": host.encode()}) is allowed


def test_behind_an_https_proxy_the_plain_http_origin_is_refused(settings):
    settings.ALLOWED_HOSTS = ["safe.invalid"]
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    proxied = {b"host": b"safe.invalid", b"x-forwarded-proto": b"https"}
    assert is_own_origin(proxied | {b"origin": b"https://safe.invalid"})
    assert not is_own_origin(proxied | {b"origin": b"http://safe.invalid"})


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        ("[", NOT_UNDERSTOOD),
        ("[]", NOT_UNDERSTOOD),
        ('{"type": "show", "bpm": 65}', NOT_UNDERSTOOD),
        ('{"type": "start", "bpm": "off"}', "from 45 to 180"),
        ('{"type": "start", "bpm": NaN}', "from 45 to 180"),
        ('{"type": "start", "bpm": 0}', "from 45 to 180"),
        (b"video before a start", NOT_UNDERSTOOD),
    ],
)
@in_a_loop
async def test_bad_input_is_named_and_ends_the_socket(owners_client, sent, answer):
    async with connected("camera", owners_client) as socket:
        await socket.send_to(**{"bytes_data" if isinstance(sent, bytes) else "text_data": sent})
        assert answer in await heard(socket)
        assert await heard(socket) == "closed"


@in_a_loop
async def test_logging_out_ends_the_socket(owners_client, monkeypatch):
    monkeypatch.setattr(base, "TICK_S", 0.1)
    async with connected("camera", owners_client) as socket:
        await sync_to_async(owners_client.logout)()
        assert "logged out" in await heard(socket)


@in_a_loop
async def test_a_page_that_stops_answering_is_let_go_within_ten_ticks(owners_client, monkeypatch):
    monkeypatch.setattr(base, "TICK_S", 0.01)
    async with connected("camera", owners_client) as socket:
        ticks = 0
        while (await socket.receive_output(PATIENCE_S))["type"] != "websocket.close":
            ticks += 1
            await socket.send_json_to({"type": "tick", "echo": "a guess"})
    assert 0 < ticks < 10


@in_a_loop
async def test_a_link_gets_only_its_owners_stream_and_from_a_keyframe_on(owner):
    mine, theirs = Camera(), Camera()
    async with connected("output") as socket:
        await watching(socket, owner)
        with output.on_air(owner.pk + 1, theirs), output.on_air(owner.pk, mine):
            await output.broadcast(owner.pk + 1, theirs, Chunk(True, 1, b"theirs"))
            await output.broadcast(owner.pk, mine, Chunk(False, 2, b"mine, too early"))
            await output.broadcast(owner.pk, mine, Chunk(True, 3, b"mine"))
        assert await heard(socket) == Chunk(True, 3, b"mine")
    assert (mine.keyframes_requested, theirs.keyframes_requested) == (1, 0)


@in_a_loop
async def test_a_viewer_that_falls_behind_is_not_queued_for(owner):
    camera = Camera()
    async with connected("output") as socket:
        await watching(socket, owner)
        with output.on_air(owner.pk, camera):
            for stamp in range(300):
                await output.broadcast(owner.pk, camera, Chunk(stamp == 0, stamp, b"."))
        await socket.send_to("the end")
        frames = 0
        while isinstance(await heard(socket), Chunk):
            frames += 1
    assert 0 < frames <= 15


def test_a_link_is_kept_only_as_a_hash_and_a_new_one_ends_the_old(owners_client, owner):
    old, new = (owners_client.post("/api/live/link/").json()["url"].split("#")[1] for _ in "12")
    assert [OutputLink.owner_id_of(secret) for secret in (old, new, "")] == [None, owner.pk, None]
    assert new not in str(list(OutputLink.objects.values()))
    assert owners_client.delete("/api/live/link/").status_code == 204
    assert OutputLink.owner_id_of(new) is None


def test_a_visitor_gets_neither_the_page_nor_a_link(site, client):
    assert client.get("/live/").url.startswith("/accounts/login/")
    assert client.post("/api/live/link/").status_code == 401
