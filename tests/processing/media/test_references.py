"""A playlist or container that names another file or an address is never followed.

Each is also given to stock FFmpeg with its guards off, to show that it does name something.
"""

import socketserver
import struct
import threading
from contextlib import suppress

import av
import pytest

from processing.errors import BadInput
from tests import bombs, capped, videos

HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
PLAYLISTS = {"a.m3u8": HLS, "a.ffconcat": "ffconcat version 1.0\nfile '{}'\n"}
UNGUARDED = {"safe": "0", "protocol_whitelist": "file,http,tcp", "enable_drefs": "1"}


@pytest.fixture
def listener(monkeypatch):
    """A loopback port that notes each caller, then hangs up."""
    monkeypatch.setenv("no_proxy", "*")
    calls = []
    with socketserver.TCPServer(("127.0.0.1", 0), lambda *call: calls.append(call)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_address[1]}/private.ts", calls
        server.shutdown()


def frames_when_unguarded(path):
    with suppress(av.FFmpegError), av.open(str(path), options=UNGUARDED) as container:
        return sum(1 for _ in container.decode(video=0))
    return 0


def is_refused(path):
    with pytest.raises(BadInput):
        capped.read_video(videos.source(path))
    return True


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_does_not_reach_a_file(tmp_path, name):
    bombs.clip(private := tmp_path / "private.ts", "-r", "25")
    (playlist := tmp_path / name).write_text(PLAYLISTS[name].format(private.name))
    assert frames_when_unguarded(playlist)
    assert is_refused(playlist)
    assert is_refused(playlist.rename(tmp_path / "disguised.mp4"))


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_does_not_reach_an_address(tmp_path, listener, name):
    url, calls = listener
    (playlist := tmp_path / name).write_text(PLAYLISTS[name].format(url))
    (disguised := tmp_path / "disguised.mp4").write_bytes(playlist.read_bytes())
    assert is_refused(playlist) and is_refused(disguised)
    assert calls == []
    frames_when_unguarded(playlist)
    assert calls


def test_a_movie_whose_pictures_are_in_another_file_gives_none(tmp_path):
    movie = bombs.clip(tmp_path / "private.mov", "-c:v", "mjpeg")
    # A Mac alias record: 1 folder up and 1 down, then the absolute path, then the end.
    target = b"/x/private.mov"
    alias = bytes(130) + struct.pack(">HH16xHH", 1, 1, 2, len(target)) + target + b"\xff\xff\0\0"
    entry = struct.pack(">I4sI", 12 + len(alias), b"alis", 0) + alias
    index = movie[movie.index(b"moov") - 4 :]
    at = index.index(b"dref") + 12
    index = index[:at] + entry + index[at + 12 :]
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        (size,) = struct.unpack_from(">I", index, index.index(box) - 4)
        index = bombs.patched(index, box, -4, struct.pack(">I", size + len(entry) - 12))
    (reference := tmp_path / "reference.mov").write_bytes(movie[:20] + index + bytes(len(movie)))
    assert frames_when_unguarded(reference) == 3
    assert is_refused(reference)


def test_a_workbook_does_not_fetch_an_entity(tmp_path, listener):
    url, calls = listener
    (private := tmp_path / "private.txt").write_text("hidden")
    for place in (url, private.as_uri()):

        def change(parts, place=place):
            entity = f'<!DOCTYPE sst [<!ENTITY e SYSTEM "{place}">]><sst'.encode()
            texts = parts["xl/sharedStrings.xml"].replace(b"<sst", entity)
            parts["xl/sharedStrings.xml"] = texts.replace(b"<t>f</t>", b"<t>&e;</t>")

        bombs.rebuilt(book := tmp_path / "a.xlsx", change)
        with pytest.raises(BadInput, match="damaged"):
            capped.read_table(videos.source(book))
    assert calls == []
