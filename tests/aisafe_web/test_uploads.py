import base64

import pytest

from aisafe_web.uploads import receiving
from aisafe_web.uploads.models import Upload

TUS = {"Tus-Resumable": "1.0.0"}


def create(client, length, name="a.txt", **headers):
    metadata = f"filetype dGV4dA==,filename {base64.b64encode(name.encode()).decode()}"
    usual = TUS | {"Upload-Length": str(length), "Upload-Metadata": metadata}
    return client.post("/api/uploads/", headers=usual | headers)


def patch(client, url, offset, content, kind="application/offset+octet-stream"):
    return client.patch(url, content, kind, headers=TUS | {"Upload-Offset": str(offset)})


def test_parts_resume_from_the_offset_and_become_one_file(owners_client, settings):
    url = create(owners_client, 11)["Location"]
    assert patch(owners_client, url, 0, b"hello")["Upload-Offset"] == "5"
    asked = owners_client.head(url, headers=TUS)
    assert (asked["Upload-Offset"], asked["Upload-Length"]) == ("5", "11")
    assert "no-store" in asked["Cache-Control"]
    assert owners_client.get(url).status_code == 409
    patch(owners_client, url, 5, b" ")
    patch(owners_client, url, 6, b"world")
    assert owners_client.get(url).getvalue() == b"hello world"
    assert len(list(settings.MEDIA_ROOT.glob("uploads/*/*"))) == 1


def test_a_part_that_does_not_fit_changes_nothing(owners_client):
    url = create(owners_client, 6)["Location"]
    patch(owners_client, url, 0, b"abc")
    assert patch(owners_client, url, 0, b"abc").status_code == 409
    assert patch(owners_client, url, 3, b"defg").status_code == 413
    assert patch(owners_client, url, 3, b"def", kind="text/plain").status_code == 415
    assert patch(owners_client, url, -1, b"def").status_code == 400
    assert owners_client.head(url, headers=TUS)["Upload-Offset"] == "3"


def test_of_two_requests_for_the_same_offset_one_wins(owner, settings):
    first = receiving.begin(owner, "a.txt", 4)
    second = Upload.objects.get()
    receiving.append(first, 0, 2, [b"ab"])
    with pytest.raises(receiving.Conflict):
        receiving.append(second, 0, 2, [b"xx"])
    receiving.append(first, 2, 2, [b"cd"])
    assert [path.read_bytes() for path in settings.MEDIA_ROOT.glob("uploads/*/*")] == [b"abcd"]


def test_an_empty_upload_is_whole_at_once(owners_client):
    response = owners_client.get(create(owners_client, 0)["Location"])
    assert (response.status_code, response.getvalue()) == (200, b"")


def test_options_describes_the_protocol_without_a_log_in(site, client):
    response = client.options("/api/uploads/")
    assert response["Tus-Version"] == "1.0.0"
    assert "creation" in response["Tus-Extension"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Tus-Resumable": "0.2.2"}, 412),
        ({"Upload-Length": "many"}, 400),
        ({"Upload-Length": "9" * 30}, 400),
        ({"Upload-Length": str(2**50)}, 413),
        ({"Upload-Metadata": "filename ***"}, 400),
    ],
)
def test_a_bad_creation_is_refused(owners_client, headers, status):
    response = create(owners_client, 5, **headers)
    assert response.status_code == status
    assert response.json()["error"]
    assert not Upload.objects.exists()


def test_unfinished_uploads_count_towards_the_quota_until_deleted(owners_client, settings):
    settings.MAX_STORED_BYTES = 1024
    url = create(owners_client, 1000)["Location"]
    assert "can store 1 KiB" in create(owners_client, 25).json()["error"]
    assert owners_client.delete(url, headers=TUS).status_code == 204
    assert create(owners_client, 25).status_code == 201


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("../../etc/passwd", "passwd"),
        ("C:\\Users\\me\\clip.mp4", "clip.mp4"),
        ("two\r\nlines\0.txt", "twolines.txt"),
        ("..", "upload"),
        ("Zoë 動画.mov", "Zoë 動画.mov"),
        ("é" * 300 + ".mov", "é" * 98 + ".mov"),
    ],
)
def test_a_name_loses_its_folders_and_control_characters(given, kept):
    assert receiving.plain_name(given) == kept


@pytest.mark.parametrize("name", ["page.html", "code.js", "picture.svg"])
def test_an_upload_is_never_served_as_something_a_browser_runs(owners_client, name):
    response = owners_client.get(create(owners_client, 0, name)["Location"])
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"].startswith("attachment")
    response.close()
