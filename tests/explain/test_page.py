"""The page, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import ppl
from tests.explain.examples import LENGTHS, NAMES, ODD, ODD_NAMES, SCRIPT
from tests.shared import CORPUS, SAMPLES, needs_shared
from tools.authoring import save


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and fails if it complains, raises a dialog or asks for another file."""
    page, events = browser.new_page(viewport={"width": 1280, "height": 800}), []
    file = tmp_path / "page.html"
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: request.url == file.as_uri() or events.append(request))

    def opened(workflow, **options):
        file.write_text(ppl.explain(workflow, format="html", **options), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield opened
    page.close()
    assert events == []


def side_by_side(locator):
    left, right = (element.bounding_box() for element in locator.all())
    return left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]


def test_a_processor_leads_to_its_script_beside_the_compiled_form(show):
    page = show(SAMPLES / "nesting.t2flow")
    assert side_by_side(page.locator(".panel"))
    shape = page.locator(".panel").first.locator("text", has_text="Initial")
    shape.hover()
    expect(page.locator(".panel").last.locator(".lit")).to_have_text("Initial")
    shape.click()
    card = page.locator("article:target")
    expect(card).to_be_in_viewport()
    expect(card).to_contain_text("iterates 1 level: cross(word)")
    expect(card.locator("tr").nth(1).locator("td")).to_have_text(["in", "word", "0", "1"])
    expect(card.locator("pre")).to_contain_text(["toUpperCase()", "upper(substring(word"])
    assert side_by_side(card.locator("pre"))


def test_names_and_scripts_stay_text(show, tmp_path):
    page = show(save(ODD_NAMES, tmp_path / "w.t2flow"))
    assert page.title() == page.locator("h1").inner_text() == ODD
    assert SCRIPT in [text.strip() for text in page.locator("pre").all_inner_texts()]
    assert (page.locator("img, b").count(), page.locator("script").count()) == (0, 1)


def test_a_run_adds_counts_times_failures_and_plots(show, tmp_path):
    path, out = save(LENGTHS, tmp_path / "w.t2flow"), tmp_path / "out"
    ppl.run(path, NAMES, out=out)
    for page in (
        show(*given, **options) for given, options in [([path], {"run": out}), ([out], {})]
    ):
        expect(page.locator("#counts")).to_contain_text("3 invocations, 1 failed")
        expect(page.locator("#stages progress")).to_be_visible()
        expect(page.locator("#failures")).to_contain_text("<i>absent</i>")
        assert page.get_by_alt_text("A plot of sizes").evaluate("image => image.naturalWidth") > 0


@needs_shared
def test_a_large_workflow_starts_readable_and_can_be_fitted(show):
    page = show(CORPUS / "myexperiment/vaccine_targets_workflow_465022.t2flow")
    canvas = page.locator(".canvas")
    assert canvas.locator("text[font-weight=bold]").first.bounding_box()["height"] >= 8
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    overflows = "c => c.scrollWidth > c.clientWidth || c.scrollHeight > c.clientHeight"
    assert canvas.evaluate(overflows)
    page.get_by_role("button", name="Fit").click()
    assert not canvas.evaluate(overflows)
    page.get_by_role("button", name="Zoom in").click()
    assert canvas.evaluate(overflows)
