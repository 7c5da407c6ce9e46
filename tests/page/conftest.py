import pytest
from playwright.sync_api import expect

from hgf.writing.file_formats import Format
from hgf.writing.saving import save_result

expect.set_options(timeout=30_000)


@pytest.fixture
def profile(browser):
    """Makes browser profiles. No page in one may fail, break its policy or call another site."""
    made = []
    faults = []

    def check(request):
        if not request.url.startswith(("file:", "blob:", "data:", "http://127.0.0.1:")):
            faults.append(request.url)

    def make():
        context = browser.new_context(viewport={"width": 1280, "height": 800})
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        context.on("request", check)
        made.append(context)
        return context

    yield make
    for context in made:
        context.close()
    assert not faults


@pytest.fixture
def tab(profile):
    return profile().new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Save a result as a page, and open that."""

    def show(result):
        path = tmp_path / "ferry.html"
        save_result(result, Format.html, path, keep_edits=False)
        tab.goto(path.as_uri())
        return path

    return show
