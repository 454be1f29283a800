"""In Chromium: every page passes axe-core, fits a phone, and logs no error.

Each tool's own test does the same for its result.
"""

import io
import json
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from processing.registry import TOOLS
from tests.accessibility import faults
from tests.aisafe_web.serving import Server, eventually


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Without WebRTC, which would send to every address that this machine has."""
    with Server(tmp_path_factory.mktemp("pages") / "home", OPEN_SIGNUP="1", LIVE_WEBRTC="0") as it:
        yield it


def walk(page, addresses):
    found = []
    for address in addresses:
        page.goto(address)
        found += faults(page)
    return found


def test_the_pages_that_need_no_account(page):
    public = ["/", "/accounts/login/", "/accounts/signup/", "/nothing/", "/live/output/"]
    assert walk(page, public) == []


def test_the_home_page_and_the_menu_show_six_tools_and_lead_to_every_step(page):
    page.goto("/")
    cards = page.get_by_role("list", name="Tools").get_by_role("listitem")
    expect(cards).to_have_count(6)
    expect(cards.get_by_role("link", name="Try a sample")).to_have_count(6)
    expect(page.locator(".menu a")).to_have_count(6)
    for tool in TOOLS.values():
        link = cards.get_by_role("link", name=f"Open {tool.title}", exact=True)
        expect(link).to_have_attribute("href", f"/tools/{tool.name}/")


def test_every_form_and_the_accounts_pages(page, person, server):
    server.aisafe("operator", person.username)
    own = ["/jobs/", "/accounts/", "/accounts/password/change/", "/accounts/delete/"]
    admin = ["/admin/", "/admin/accounts/user/", "/admin/accounts/invitation/add/"]
    found = walk(page, [*(f"/tools/{name}/" for name in TOOLS), *own, *admin])
    page.goto("/admin/accounts/user/")
    page.get_by_role("link", name=person.username).click()
    page.get_by_label("Storage limit").wait_for()
    assert found + faults(page) == []


def test_the_api_reference_works_with_nothing_from_another_host(page, person, server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/docs/")
    page.locator("summary", has_text="pulse-edit").click()
    route = page.locator("#operations-live-makeOutputLink")
    route.get_by_role("button").first.click()
    route.get_by_role("button", name="Try it out").click()
    route.get_by_role("button", name="Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text("/live/output/#")
    assert faults(page) == []
    assert all(url.startswith((server.url, "data:")) for url in asked)


def test_a_link_on_another_site_starts_no_sample(page, person):
    page.goto("/tools/pulse-read/?sample")  # with no referrer of ours
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
    expect(page.locator("[data-status]")).to_be_empty()
    expect(page.locator(".chosen li")).to_have_count(0)


@contextmanager
def held_back(page, script):
    """The script does not arrive until the block ends."""
    held = []
    page.route(f"**/{script}", lambda route: held.append(route))
    yield
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    page.wait_for_load_state()


def highlights(page, picture):
    shown = Image.open(io.BytesIO(page.locator(f"#live-{picture}").screenshot()))
    return np.percentile(np.asarray(shown)[20:-20, 20:-20, :3], 90)


def test_the_live_sample_needs_no_camera_and_keeps_a_choice_made_before_its_script(page, person):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    with held_back(page, "live/page.js"):
        page.get_by_role("link", name="Try a sample in Live camera").click(no_wait_after=True)
        page.get_by_label("Remove the pulse").check()
    expect(page.locator("#live-state")).to_have_text("Protecting")
    assert json.loads(sent[0]) == {"type": "start", "bpm": None}
    eventually(lambda: highlights(page, "raw") > 150)
    eventually(lambda: abs(highlights(page, "protected") - highlights(page, "raw")) < 8)
    page.get_by_role("button", name="Stop").click()
    assert faults(page) == []


def test_a_sample_waits_for_the_tools_own_script(page, person):
    with held_back(page, "tools/audit/form.js"):
        page.get_by_role("link", name="Try a sample in Fairness audit").click(no_wait_after=True)
        page.wait_for_function("() => customElements.get('job-form') !== undefined")
        assert "?sample" in page.url
        expect(page.get_by_role("button", name="Start")).to_be_disabled()
    expect(page.get_by_text("selected when screening_score is at least 60. Being")).to_be_visible()
