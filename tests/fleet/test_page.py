"""The fleet's page, in a real Chromium."""

from playwright.sync_api import sync_playwright

from tests.support import Project, program

MARKUP = '<img src=x onerror="alert(1)">'


def test_the_table_sorts_opens_findings_and_fits_a_phone(org, tmp_path):
    Project(org.path / MARKUP).write({"trueup.toml": "["})
    org.run("--format", "html", "--output", tmp_path / "fleet.html")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program("chromium"))
        page, events = browser.new_context(offline=True).new_page(), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda each: events.append(each))
        page.goto((tmp_path / "fleet.html").as_uri())

        def names():
            return page.locator(".summary th").all_inner_texts()

        assert names() == [MARKUP, "api", "web", "docs"]
        assert page.locator("meter.failing").evaluate_all("m => m.map(e => e.value / e.max)") == [
            1,
            0.5,
            0,
        ]
        page.get_by_role("button", name="Oldest").click()
        assert names() == ["web", "api", MARKUP, "docs"]
        page.get_by_role("button", name="Oldest").press("Enter")
        assert names() == ["api", "web", MARKUP, "docs"]

        assert page.locator("article:visible").count() == 0
        page.get_by_role("button", name="web").press("Enter")
        assert "web/AGENTS.md:3" in page.inner_text("article:visible")
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert (events, page.locator("img").count()) == ([], 0)
