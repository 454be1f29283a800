"""A job through its page, in Chromium, on the page's own clock."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.commands import Cost
from benchmarks.server_bench import session_of, wait_until_idle
from benchmarks.speed.cases import Case
from benchmarks.speed.served import ended, in_the_busiest
from tests.aisafe_web.serving import Api
from tests.conftest import CHROMIUM_FLAGS

PATIENCE_MS = 1_800_000
# Playwright looks only every half second, so the page notes when things happen.
CLOCK = """
const note = (name) => sessionStorage.setItem(name, Date.now());
addEventListener("submit", () => note("pressed"), true);
addEventListener("change", ({ target }) => target.closest("file-field") && note("chosen"), true);
addEventListener("files-changed", () => note("uploaded"), true);
new MutationObserver((_, observer) => {
  if (!document.querySelector(".verdict")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => { note("shown"); window.isShown = true; }));
}).observe(document, { childList: true, subtree: true });
"""


@contextmanager
def logged_in(api: Api) -> Iterator[Page]:
    url = api.server.url
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        context = browser.new_context(base_url=url)
        context.add_cookies([{"name": "aisafe_session", "value": session_of(api), "url": url}])
        context.add_init_script(CLOCK)
        context.set_default_timeout(120_000)
        yield context.new_page()


def through_page(page: Page, api: Api, case: Case, files: list[Path], scratch: Path) -> Cost:
    """From pressing Start to the first frame that shows the result."""
    page.goto(f"/tools/{case.tool}/")
    page.locator("file-field input").first.set_input_files(files)
    expect(page.locator(".file-state", has_text="Ready")).to_have_count(
        len(files), timeout=PATIENCE_MS
    )
    time.sleep(0.3)  # for a form's look at the file to begin
    wait_until_idle(api.server.processes())
    _fill_in(page, case, scratch)

    def between_s(first: str, last: str) -> float:
        return page.evaluate(f"(sessionStorage.{last} - sessionStorage.{first}) / 1000")

    def run() -> float:
        page.locator("[data-start]").click()
        page.wait_for_url("**/jobs/*/")
        page.wait_for_function("() => window.isShown", polling=500, timeout=PATIENCE_MS)
        return between_s("pressed", "shown")

    cost = in_the_busiest(api.server.processes(), run)
    sent = ended(api, {"id": page.url.split("/")[-2]})["options"]
    for name, value in (case.options | case.served).items():
        if name != "key" and _unordered(sent.get(name)) != _unordered(value):
            raise SystemExit(f"The form of {case.tool} sent {name}={sent.get(name)}, not {value}.")
    cost = replace(cost, upload_s=between_s("chosen", "uploaded"))
    page.goto("about:blank")  # or a result's video would play through the next measurement
    return cost


def _unordered(value: object) -> object:
    return set(value) if isinstance(value, list) else value


def _fill_in(page: Page, case: Case, scratch: Path) -> None:
    for name, value in (case.form | case.options).items():
        page.evaluate("for (const part of document.querySelectorAll('details')) part.open = true")
        controls = page.locator(f"job-form [name={name}]:not([type=hidden])")
        if name == "key":
            page.get_by_label("Key file").set_input_files(case.key_file(scratch))
        elif name == "ignore":
            for column in value:
                page.locator(f"[name=_feature][value={column}]").uncheck()
        elif name == "blind":
            continue  # the form's `_method` sets it
        elif isinstance(value, list):
            controls.first.wait_for()
            for box in controls.all():
                box.set_checked(box.get_attribute("value") in value)
        elif value is True:
            controls.check()
        elif controls.first.get_attribute("type") == "radio":
            controls.and_(page.locator(f"[value={value}]")).check()
        elif controls.get_attribute("type"):
            controls.fill(str(value))
        else:
            controls.select_option(value)
