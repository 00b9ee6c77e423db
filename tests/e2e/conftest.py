import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    """A page in Chromium. The test fails on anything that it logs as an error, a broken security policy included."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    errors = []
    # Not shared between tests: while Playwright's event loop runs, Django refuses to use the database.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
        browser.close()
    assert errors == []


@pytest.fixture
def inspect(page):
    """Asserts that the page has no serious axe-core violation and fits: light on a desktop, and dark on a phone."""

    def inspect():
        for scheme, width in (("dark", 390), ("light", 1440)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 900})
            found = Axe().run(page).response["violations"]
            serious = [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
            assert serious == [], f"{page.url}, {scheme}"
            assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{page.url} overflows"

    return inspect
