"""A real browser: the chromium on PATH, with no network beyond this machine."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture(scope="session")
def phone():
    """One phone-sized tab with no network, and a list of what went wrong in it."""
    chromium, faults = shutil.which("chromium"), []
    assert chromium, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        tab = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
        tab.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        tab.on("requestfailed", lambda request: faults.append(f"lost: {request.url}"))
        yield tab, faults


@pytest.fixture
def page(phone):
    """That tab. A script error, or a file that cannot be loaded, fails the test."""
    tab, faults = phone
    faults.clear()
    yield tab
    assert faults == []
