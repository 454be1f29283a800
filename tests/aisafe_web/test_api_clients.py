"""Other people's clients against a real server: curl as the docs use it, tuspy and schemathesis."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from tusclient.client import TusClient

from tests import checkout, videos
from tests.aisafe_web.serving import Server

PROGRAMS = Path(sys.executable).parent


def examples(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", checkout.doc("api.md"), re.DOTALL))


def test_the_docs_curl_examples_run(server, tmp_path):
    video = videos.write(tmp_path / "interview.mp4", videos.pictures()).path.read_bytes()
    padding = (9 * 2**20).to_bytes(4, "big") + b"free" + bytes(9 * 2**20 - 8)  # so two parts
    (tmp_path / "long.mp4").write_bytes(video + padding)
    script = examples("sh").replace("http://127.0.0.1:8000", server.url)
    env = server.env | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", "no_proxy": "*"}
    subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, env=env, check=True)
    shown = videos.strongest_bpm(videos.hue_of(videos.decoded(tmp_path / "safe.mp4")))
    assert abs(shown - 65) <= 3
    alice = server.api("alice")
    (job,) = alice.call("GET", "/api/jobs/").json()["results"]
    assert abs(alice.ended(job)["report"]["faces"][0]["bpm"] - 72) <= 3


def test_the_docs_tuspy_example_uploads(toy_api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("long.mp4").write_bytes(content := random.Random(0).randbytes(17 * 2**20))
    names = {"URL": toy_api.server.url, "TOKEN": toy_api.token}
    exec(examples("python"), names)
    assert toy_api.call("GET", f"/api/uploads/{names['upload_id']}").body == content
    toy_api.call("DELETE", f"/api/uploads/{names['upload_id']}")


def test_tuspy_resumes_where_another_client_stopped(toy_api, tmp_path):
    (path := tmp_path / "Zoë.txt").write_text("abcdefghij")
    client = TusClient(
        f"{toy_api.server.url}/api/uploads/", {"Authorization": f"Token {toy_api.token}"}
    )
    first = client.uploader(str(path), chunk_size=3, metadata={"filename": path.name})
    first.upload(stop_at=6)
    second = client.uploader(str(path), chunk_size=3, url=first.url)
    assert second.offset == 6
    second.upload()
    job = toy_api.ended(toy_api.submit("toy", upload=second.url.rpartition("/")[2]))
    (file,) = job["files"]
    assert (file["name"], toy_api.call("GET", file["url"]).body) == ("0-Zoë.txt", b"ABCDEFGHIJ")


def test_schemathesis_finds_no_fault_and_no_answer_outside_the_schema(tmp_path):
    """AISAFE_FUZZ=20 tries twenty times as many examples, and every boundary value too."""
    effort = int(os.environ.get("AISAFE_FUZZ", 1))
    limits = ("API_REQUESTS_PER_MINUTE", "API_JOBS_PER_MINUTE", "MAX_QUEUED_JOBS")
    with Server(tmp_path / "home", **dict.fromkeys(limits, "1000000")) as server:
        api = server.api("fuzzer")
        table = api.upload("a.csv", b"sex,hired\n" + b"f,1\nm,0\n" * 40)
        job = api.ended(api.submit("audit", upload=table, group=["sex"], decision="hired"))
        known = {"job": job["id"], "table": table, "unfinished": api.upload_parts("b", 9999, [])}
        hooks = Path(__file__).with_name("schemathesis_hooks.py")
        env = {"SCHEMATHESIS_HOOKS": str(hooks), "FUZZED_IDS": json.dumps(known), "no_proxy": "*"}
        options = {
            "header": f"Authorization: Token {api.token}",
            "checks": "not_a_server_error,response_schema_conformance,content_type_conformance",
            "phases": "fuzzing" if effort == 1 else "coverage,fuzzing",
            "max-examples": 15 * effort,
            "seed": 1,
            "generation-database": "none",
            "request-timeout": 120,
            "suppress-health-check": "all",
        }
        command = [PROGRAMS / "schemathesis", "run", f"{server.url}/api/schema/"]
        command += [f"--{name}={value}" for name, value in options.items()]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | env, stdout=subprocess.PIPE)
        print(report := done.stdout.decode())
        assert done.returncode == 0
        assert re.search(r"Selected: (\d+)/\1\s+Tested: \1", report)
        assert api.call("GET", "/api/jobs/").json()["count"] > 1  # some requests were accepted
