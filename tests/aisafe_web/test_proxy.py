"""In Chromium: the site over HTTPS, behind a real nginx with the configuration that we give out."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.aisafe_web.backing import Daemon
from tests.aisafe_web.live import rig
from tests.aisafe_web.serving import PART_BYTES, TOY_AISAFE, Server

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
GIVEN = Path(__file__).parents[2] / "deploy" / "nginx.conf"
FIRST_NOTE = """() => new Promise((resolve, reject) => {
  const socket = new WebSocket(`wss://${location.host}/ws/live/camera/`);
  socket.onmessage = ({ data }) => resolve(JSON.parse(data).type);
  socket.onclose = reject;
})"""


class Nginx(Daemon):
    stop_signal = signal.SIGTERM

    def configure(self, upstream):
        certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -out fullchain.pem"
        command = ["openssl", *certificate.split(), "-keyout", "privkey.pem"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        site = GIVEN.read_text().replace("web:8000", upstream.removeprefix("http://"))
        site = site.replace("443", f"127.0.0.1:{self.port}").replace("/etc/nginx/certs/", "")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        spools = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        alone = "daemon off; master_process off; pid pid; events {}"
        (self.folder / "conf").write_text(f"{alone} http {{ access_log off; {spools}\n{site} }}")
        self.command = [NGINX, "-e", "stderr", "-p", self.folder, "-c", self.folder / "conf"]
        return self


@pytest.mark.skipif(not NGINX, reason="This needs nginx.")
def test_sign_up_upload_download_and_a_socket_all_pass_through(browser, tmp_path):
    proxy, file = Nginx(), tmp_path / "long.txt"
    url = f"https://127.0.0.1:{proxy.port}"
    file.write_bytes(b"a" * (PART_BYTES + 1))
    with (
        Server(tmp_path / "home", TOY_AISAFE, URL=url, METRICS_TOKEN="token") as server,
        proxy.configure(server.url),
        browser.new_context(base_url=url, ignore_https_errors=True) as context,
    ):
        context.set_default_timeout(60_000)
        assert "aisafe invite" in context.request.get("/accounts/signup/").text()
        rig.sign_up(page := context.new_page(), server, "owner", server.aisafe("invite")["url"])
        assert {cookie["secure"] for cookie in context.cookies()} == {True}
        assert page.evaluate(FIRST_NOTE) == "tick"

        page.goto("/tools/toy/")
        page.wait_for_function("() => customElements.get('job-form') !== undefined")
        page.locator("file-field[data-name=texts] input").set_input_files(file)
        page.get_by_role("button", name="Start").click()
        address = page.get_by_role("link", name="Download").get_attribute("href")
        assert context.request.get(address).body() == b"A" * (PART_BYTES + 1)
        (job,) = context.request.get("/api/jobs/").json()["results"]
        assert job["page_url"].startswith(url)
        scraper = {"Authorization": "Bearer token"}
        assert context.request.get("/metrics", headers=scraper).status == 404
        assert context.request.get(f"{server.url}/metrics", headers=scraper).status == 200
