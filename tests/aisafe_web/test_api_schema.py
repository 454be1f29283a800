"""The OpenAPI schema follows the tools' declarations."""

from dataclasses import dataclass, replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from drf_spectacular.validation import validate_schema

from aisafe_web.jobs.models import Job
from processing.registry import TOOLS
from processing.tools import option
from tests.aisafe_web.toy import TOY


@dataclass(frozen=True)
class Awkward:
    for_: str = option("me", label="For", help="Whom it is for.", choices=("me", "you"))
    phrase: str | None = option(None, label="Phrase", help="Opens it.", secret=True)


@pytest.fixture
def awkward(site, monkeypatch):
    monkeypatch.setitem(TOOLS, "awk-ward", replace(TOY, name="awk-ward", options_class=Awkward))


def orders(client):
    schemas = client.get("/api/schema/").json()["components"]["schemas"]
    mapping = schemas["JobOrder"]["discriminator"]["mapping"]
    return {tool: schemas[place.rpartition("/")[2]] for tool, place in mapping.items()}


def test_the_schema_is_valid_openapi(awkward, client):
    schema = client.get("/api/schema/").json()
    validate_schema(schema)
    assert set(schema["paths"]["/api/uploads/{id}"]) == {"get", "head", "patch", "delete"}


def test_every_tool_input_and_option_is_in_the_schema_and_on_the_page(awkward, client):
    found, page = orders(client), client.get("/api/docs/").content.decode()
    assert set(found) == set(TOOLS)
    for name, tool in TOOLS.items():
        fields = {"file", "upload", *(item.name for item in tool.inputs[1:])}
        fields |= {item.name for item in tool.options if not item.cli_only}
        assert set(found[name]["properties"]) == {"tool", *fields}
        section = page.partition(f"<summary><code>{name}</code>")[2].partition("</details>")[0]
        assert all(f"<code>{field}</code>" in section for field in fields)


def test_an_option_keeps_its_type_bounds_choices_and_default(awkward, client):
    found = orders(client)
    times = {"type": "integer", "minimum": 1, "maximum": 5, "default": 1}
    assert found["toy"]["properties"]["times"] == times | {"description": "Repeat the text."}
    assert found["toy"]["properties"]["words"]["items"] == {"type": "string"}
    assert found["awk-ward"]["properties"]["for"]["enum"] == ["me", "you"]
    assert found["awk-ward"]["properties"]["phrase"]["writeOnly"] is True
    assert {"group", "label", "goal"} <= set(found["mitigate"]["required"])


def test_a_keyword_is_an_option_like_any_other_and_a_secret_is_never_echoed(awkward, owners_client):
    form = {"tool": "awk-ward", "for": "you", "phrase": "sesame"}
    made = owners_client.post("/api/jobs/", form | {"file": SimpleUploadedFile("a.txt", b"hi")})
    assert made.json()["options"] == {"for": "you"}
    job = Job.objects.get()
    pages = ["/api/jobs/", f"/api/jobs/{job.id}/", f"/jobs/{job.id}/"]
    answers = [made, *map(owners_client.get, [*pages, f"/tools/awk-ward/?from={job.id}"])]
    for wrong in ({"phrase": ["sesame"]}, {"phrase": {"sesame": 1}}, {"phrase": "sesame\0"}, {}):
        answers.append(owners_client.post("/api/jobs/", form | wrong, "application/json"))
        assert answers[-1].status_code == 400
    assert not any(b"sesame" in answer.content for answer in answers)
