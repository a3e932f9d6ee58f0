"""The page, in a real Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from tests.report.showcase import build_showcase
from tests.support import Project, program


@pytest.fixture
def page(tmp_path):
    project = build_showcase(Project(tmp_path / "project"))
    project.commit(
        {"<img src=x onerror=alert(1)>/AGENTS.md": "</pre><script>x</script> [a](gone.md)\n"}
    )
    (tmp_path / "report.html").write_text(project.run("--format", "html").out)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program("chromium"))
        page = browser.new_context(offline=True).new_page()
        page.events = []
        page.on("request", lambda request: page.events.append(request.url))
        page.on("console", lambda message: page.events.append(message.text))
        page.on("pageerror", lambda error: page.events.append(str(error)))
        page.goto((tmp_path / "report.html").as_uri())
        yield page


def test_the_format_does_not_change_the_verdict(project):
    project.commit(
        {"app/settings.py": 'import django\nSECRET_KEY = "k3j2h4g5f6d7s8a9q0w1e2r3t4y5"\n'}
    )
    assert project.run("--only", "health").status == 1
    result = project.run("--format", "html")
    assert (result.status, "health/" in result.out, "k3j2h4g5" in result.out) == (0, True, False)


def test_it_stands_alone_with_every_overview(page):
    assert page.events == [page.url]
    assert "of 100" in page.inner_text(".score")
    assert page.locator(".score li").count() > 0
    titles = " ".join(page.locator("h2").all_inner_texts())
    assert all(
        word in titles for word in ("Health", "Roles", "Requirement coverage", "Primary files")
    )
    assert page.locator("svg rect").count() == 4
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_the_keyboard_filters_and_opens_a_patch(page):
    everything = page.locator("article:visible").count()
    page.keyboard.press("/")
    page.keyboard.type("store.py moved")
    assert page.inner_text("output") == f"1 of {everything} shown"
    while not page.evaluate("document.activeElement.matches('article summary')"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "src/db/store.py" in page.inner_text("article:visible .added")
    page.get_by_label("important").press("Space")
    assert page.locator("article:visible").count() == 0


def test_it_fits_a_phone_in_light_and_dark(page):
    page.set_viewport_size({"width": 360, "height": 700})
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2
