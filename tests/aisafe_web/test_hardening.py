"""The settings for a public address, and users' text staying text."""

import io
import os
import subprocess
import sys
import zipfile
from email.message import EmailMessage

import pytest

from tests import checkout
from tests.aisafe_web.in_process import finished_job, text
from tests.aisafe_web.serving import Server

NAMES = [
    '"><img src=x onerror=alert(1)>.txt',
    "a\r\nSet-Cookie: b=c; filename=d.html",
    "../../é\u202e.txt",
]


def test_check_deploy_is_clean_at_an_https_address(tmp_path):
    env = os.environ | {"AISAFE_HOME": str(tmp_path), "AISAFE_URL": "https://safe.invalid"}
    command = [sys.executable, checkout.ROOT / "manage.py", "check", "--deploy"]
    said = subprocess.check_output([*command, "--settings=aisafe_web.settings"], env=env, text=True)
    assert said.strip() == "System check identified no issues (0 silenced)."


def test_behind_an_https_proxy_plain_http_is_redirected_and_cookies_are_secure(tmp_path):
    with Server(tmp_path / "home", URL="https://safe.invalid") as server:
        api, host = server.api("someone"), {"Host": "safe.invalid"}
        assert api.call("GET", "/", headers=host).headers["Location"] == "https://safe.invalid/"
        assert api.call("GET", "/healthz").status in (200, 503)
        proxied = api.call("GET", "/", headers=host | {"X-Forwarded-Proto": "https"}).headers
        assert "max-age=2592000" in proxied["Strict-Transport-Security"]
        assert "Secure" in proxied["Set-Cookie"]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_and_a_reports_text_stay_text_in_pages(owner, owners_client, name):
    job = finished_job(owner, text(owner, name, b"</script><img src=y>"), words=["<img src=z>"])
    for url in ("/jobs/", f"/jobs/{job.id}/", f"/tools/toy/?from={job.id}"):
        assert "<img src=x" not in (page := owners_client.get(url).content.decode())
        assert "<img src=y" not in page and "<img src=z" not in page
    assert "&lt;img src=z&gt;" in page


def test_names_stay_names_in_headers_and_archives(toy_api):
    job = toy_api.ended(toy_api.submit("toy", upload=[toy_api.upload(n, b"hi") for n in NAMES]))
    kept = [
        '0-"><img src=x onerror=alert(1)>.txt',
        "1-aSet-Cookie: b=c; filename=d.html",
        "2-é.txt",
    ]
    for file, name in zip(job["files"], kept, strict=True):
        headers = toy_api.call("GET", file["url"]).headers
        parsed = EmailMessage()
        parsed["Content-Disposition"] = headers["Content-Disposition"]
        assert (parsed.get_content_disposition(), parsed.get_filename()) == ("attachment", name)
        assert (headers["Set-Cookie"], headers["Content-Type"]) == (
            None,
            "application/octet-stream",
        )
    archive = zipfile.ZipFile(io.BytesIO(toy_api.call("GET", job["archive_url"]).body))
    assert archive.namelist() == kept
