"""The tool of docs/adding-a-tool.md, added to a copy of the project exactly as the page says."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests import checkout
from tests.aisafe_web.serving import Server

LETTER = "Ask ann@example.org or bo@example.com."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    project, doc = (
        checkout.copy_to(tmp_path_factory.mktemp("added")),
        checkout.doc("adding-a-tool.md"),
    )
    for name, code in re.findall(r"^`(processing/\S+)`\n\n```python\n(.*?)```", doc, re.S | re.M):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(code)
    (line,) = re.findall(r'```text\n( +"processing\S+\n)```', doc)
    registry = project / "processing" / "registry.py"
    registry.write_text(
        registry.read_text().replace("DECLARATIONS = (\n", f"DECLARATIONS = (\n{line}")
    )
    extended = Server(project / "home", OPEN_SIGNUP="1")
    extended.env["PYTHONPATH"] = str(project)
    with extended:
        yield extended


def test_it_is_a_command(server, tmp_path):
    (tmp_path / "in.txt").write_text(LETTER)
    said = server.aisafe("redact", tmp_path / "in.txt", tmp_path / "out.txt", "--mark", "X")
    assert (said["addresses"], (tmp_path / "out.txt").read_text()) == (2, "Ask X or X.")


def test_it_is_a_python_call(server, tmp_path):
    (call,) = re.findall(r"\| Python \| `(.*)`", checkout.doc("adding-a-tool.md"))
    (tmp_path / "letter.txt").write_text(LETTER)
    code = f"import aisafe; from processing.redact.tool import *; {call}"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=server.env, check=True)
    assert (tmp_path / "safe.txt").read_text() == "Ask XXX or XXX."


def test_it_is_in_the_api_and_its_schema(api):
    job = api.ended(api.submit("redact", upload=api.upload("a.txt", LETTER.encode()), mark="X"))
    assert api.call("GET", job["files"][0]["url"]).body == b"Ask X or X."
    schemas = api.call("GET", "/api/schema/").json()["components"]["schemas"]
    assert schemas["RedactJobOrder"]["properties"]["mark"]["default"] == "[address]"


def test_it_has_a_card_a_form_and_a_result_page(page, person):
    page.get_by_role("link", name="Try a sample in Redactor").click()
    expect(page.locator(".outcome")).to_have_text("Addresses taken out: 1.")
    page.get_by_role("link", name="Run again with other settings").click()
    page.get_by_label("Mark").fill("nobody")
    page.get_by_role("button", name="Start").click()
    with page.expect_download() as arriving:
        page.get_by_role("link", name="Download").click()
    assert arriving.value.path().read_text() == "Write to nobody."
