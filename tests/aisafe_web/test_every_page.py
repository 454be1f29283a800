"""In Chromium: every page passes axe-core, fits a phone, and logs no error.

Each tool's own test does the same for its result.
"""

from playwright.sync_api import expect

from processing.registry import TOOLS
from tests.accessibility import faults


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


def test_the_live_sample_needs_no_camera(page, person):
    page.get_by_role("link", name="Try a sample in Live camera").click()
    expect(page.locator("#live-state")).to_have_text("Protecting")
    page.get_by_role("button", name="Stop").click()
    assert faults(page) == []


def test_a_link_on_another_site_starts_no_sample(page, person):
    page.goto("/tools/pulse-read/?sample")  # with no referrer of ours
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
    expect(page.locator("[data-status]")).to_be_empty()
    expect(page.locator(".chosen li")).to_have_count(0)
