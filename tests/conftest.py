"""A real browser: the chromium on PATH, with no network beyond this machine."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser):
    """A phone-sized page. Script errors and requests for remote files fail the test."""
    faults = []

    def refuse(route):
        faults.append(f"needs the network: {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": 390, "height": 800}) as context:
        context.route(lambda url: not url.startswith("file:"), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        page.on("requestfailed", lambda request: faults.append(f"lost: {request.url}"))
        yield page
    assert faults == []
