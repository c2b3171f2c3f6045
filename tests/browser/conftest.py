import os
import shutil

import pytest
from selenium import webdriver


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.fail(f"{names[0]} is not on the PATH. See docs/contributing.md.")


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = program("chromium", "google-chrome"), True
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # it will not start as root otherwise
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program("firefox-esr", "firefox"), True
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session", params=[chromium, firefox])
def driver(request, downloads):
    with request.param(downloads) as started:
        yield started


@pytest.fixture(params=[390, 1200])
def browser(request, driver):
    """A window cannot be as narrow as a phone, so the viewport is set instead."""
    size = {"width": request.param, "height": 800}
    driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
    assert driver.execute_script("return innerWidth") == request.param
    return driver
