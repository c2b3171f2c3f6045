"""Every page that the project can write, in real browsers, at a phone's width and a desk's."""

import csv
import tomllib
from pathlib import Path

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import url_to_be
from selenium.webdriver.support.wait import WebDriverWait

import montecarlo as mc
from montecarlo.files.catalog import scenario_classes

pytestmark = pytest.mark.browser

STUDIES = Path(__file__).parents[2] / "reports"
CLIPPING = Path(__file__).with_name("clipping.js").read_text(encoding="utf-8")
IS_IN_SIGHT = """
const target = document.querySelector(":target"), top = target?.getBoundingClientRect().top;
return target?.checkVisibility() && !target.matches("details:not([open])") && -1 <= top && top < innerHeight;
"""


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    """The first report alone, and an index of the studies and of each built-in scenario's page."""
    out = tmp_path_factory.mktemp("pages")
    built_in = [
        name for name, each in scenario_classes().items() if each.__module__.startswith("montecarlo.")
    ]
    options = {"edition": "html", "trials": 2000, "workers": 2, "progress": False}
    for done in (
        mc.write_report(out=out / "first", **options),
        mc.write_report([STUDIES, *built_in], out / "all", **options),
    ):
        assert [each.problem for each in done.reports if each.status != "built"] == []
    return sorted(out.rglob("index.html"))


def test_nothing_is_clipped(browser, pages):
    faults = []
    for page in pages:
        browser.get(page.as_uri())
        faults += [f"{page.parent.name}: {fault}" for fault in browser.execute_script(CLIPPING)]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("table { min-width: 1300px }", "too wide for its div"),
        ("h1 { width: 2em }", "cut mid-word"),
        ("h1 { position: relative; left: -500px }", "off the page"),
        ("text { font-size: 40px !important }", "off its figure"),
    ],
)
def test_clipping_would_be_noticed(browser, pages, style, fault):
    browser.get(pages[-1].as_uri())
    browser.execute_script("document.querySelector('style').append(arguments[0])", style)
    assert any(each.startswith(fault) for each in browser.execute_script(CLIPPING))


def test_every_link_leads_somewhere(browser, pages, downloads):
    reached = set()
    for page in pages:
        open_whole(browser, page.as_uri())
        for place in range(len(browser.find_elements(By.TAG_NAME, "a"))):
            link = browser.find_elements(By.TAG_NAME, "a")[place]
            address, name = link.get_dom_attribute("href"), link.get_dom_attribute("download")
            link.click()
            if name:
                check_download(browser, downloads / name)
            elif address.startswith("#"):
                assert browser.execute_script(IS_IN_SIGHT), f"{page}: {address}"
            else:
                target = (page.parent / address).resolve()
                until(browser, url_to_be(target.as_uri()))
                assert browser.find_element(By.CLASS_NAME, "kicker").is_displayed()
                reached.add(target)
                open_whole(browser, page.as_uri())
    # The first report is in the place of its index, so nothing needs to lead to its other copy.
    assert [page.parent.name for page in pages if page not in reached] == ["first-report"]


def open_whole(browser, address):
    browser.get(address)
    browser.execute_script("for (const fold of document.querySelectorAll('details')) fold.open = true")


def until(browser, test):
    WebDriverWait(browser, 30, poll_frequency=0.02).until(test)


def check_download(browser, file):
    until(browser, lambda _: list(file.parent.iterdir()) == [file] and file.stat().st_size)
    try:
        check_contents(browser, file)
    finally:
        file.unlink()  # or every later download would wait for an empty folder


def check_contents(browser, file):
    text = file.read_text(encoding="utf-8-sig")
    if file.suffix == ".toml":
        assert tomllib.loads(text)
    elif file.suffix == ".html":
        page = browser.current_url
        browser.get(file.as_uri())
        assert browser.find_element(By.TAG_NAME, "table").is_displayed()
        # A grid is made to be printed: narrower than paper, it keeps its shape and scrolls.
        if browser.execute_script("return innerWidth") > 800:
            assert browser.execute_script(CLIPPING) == []
        open_whole(browser, page)
    else:
        assert len({len(row) for row in csv.reader(text.splitlines())}) == 1 < len(text.splitlines())
