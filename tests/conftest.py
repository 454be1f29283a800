"""Fixtures for tests of the real thing: a server, a Chromium page, and a person who signed up.

While `browser` is open, Playwright runs an event loop in the test's thread and Django's ORM
refuses to run there. So keep browser tests and database tests in different modules.
"""

import itertools
import shutil
import uuid
from dataclasses import dataclass

import numpy as np
import pytest

from tests.aisafe_web.serving import Server

CHROMIUM_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
)


@dataclass(frozen=True)
class Person:
    username: str
    password: str


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`aisafe serve` with every tool, in a new AISAFE_HOME, with sign-up open."""
    with Server(tmp_path_factory.mktemp("server") / "home", OPEN_SIGNUP="1") as running:
        yield running


@pytest.fixture
def api(server):
    """A client for a new account on `server`."""
    return server.api(f"script-{uuid.uuid4().hex[:8]}")


@pytest.fixture(scope="module")
def chromium_flags():
    """Override this in a module to start Chromium with more flags."""
    return ()


@pytest.fixture(scope="module")
def browser(chromium_flags):
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "The tests need Chromium on the PATH: `./run test` installs it."
    with sync_playwright() as playwright:
        flags = [*CHROMIUM_FLAGS, *chromium_flags]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def page(browser, server):
    """A page whose relative addresses go to `server`. A script error or a CSP breach fails it."""
    from playwright.sync_api import expect

    problems = []

    def hear(message):
        refused_request = message.text.startswith("Failed to load resource")
        if message.type == "error" and (
            not refused_request or "/static/" in message.location["url"]
        ):
            problems.append(message.text)

    expect.set_options(timeout=60_000)
    with browser.new_context(base_url=server.url) as context:
        context.set_default_timeout(60_000)
        context.on("console", hear)
        context.on("weberror", lambda error: problems.append(str(error.error)))
        yield context.new_page()
    assert problems == []


@pytest.fixture
def person(page, server):
    """A new account, made through the sign-up form and logged in on `page`."""
    new = Person(f"person-{uuid.uuid4().hex[:8]}", "correct horse battery")
    shutil.rmtree(server.home / "cache", ignore_errors=True)  # forgets the limit on sign-ups
    page.goto("/accounts/signup/")
    page.get_by_label("Username").fill(new.username)
    page.get_by_label("Password", exact=True).fill(new.password)
    page.get_by_label("Password (again)").fill(new.password)
    page.get_by_role("button", name="Create account").click()
    page.get_by_role("link", name="My jobs").wait_for()
    return new


@pytest.fixture
def repeatable(monkeypatch):
    """Seed what the product leaves to the operating system, so that no test fails by chance."""
    generator, seeds = np.random.default_rng, itertools.count(100)
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: generator(seed or next(seeds)))
