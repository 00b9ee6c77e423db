import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import User
from django.test import Client
from playwright.sync_api import expect, sync_playwright

DESKTOP = {"width": 1440, "height": 900}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Django takes Playwright's event loop for a sign that the test is asynchronous.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, live_server):
    """`visit(desk.lead, "/rounds/")` is a page in that person's browser. A second call gives them a second tab."""
    contexts, errors = {}, []

    def visit(actor, path):
        if actor.name not in contexts:
            client = Client()
            client.force_login(User.objects.get(pk=actor.user_id))
            context = contexts[actor.name] = browser.new_context(base_url=live_server.url, viewport=DESKTOP)
            context.add_cookies(
                [{"name": name, "value": one.value, "url": live_server.url} for name, one in client.cookies.items()]
            )
            context.on("weberror", lambda error: errors.append(str(error.error)))
        page = contexts[actor.name].new_page()
        page.goto(path)
        return page

    yield visit
    for context in contexts.values():
        context.close()
    assert errors == []


@pytest.fixture
def page(browser):
    """A page in Chromium. The test fails on anything that it logs as an error, a broken security policy included."""
    errors = []
    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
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
