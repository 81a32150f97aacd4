"""Chromium, with no network. Any message on its console fails the test."""

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.run = browser.execute_script

    def open(self, file, width=1280, height=720, scheme="light", address=""):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        # From the same file, another address would not load it again.
        self.browser.get("about:blank")
        self.browser.get(file.as_uri() + address)

    @property
    def address(self):
        return self.run("return location.hash")

    def until(self, holds):
        return WebDriverWait(self.browser, 30, poll_frequency=0.05).until(lambda _: holds())

    def find(self, selector):
        return self.until(lambda: self.browser.find_element("css selector", selector))

    def shows(self, selector):
        """Whether its middle is in the window, with nothing over it."""
        probe = """
            const found = document.querySelector(arguments[0]);
            const box = found?.getBoundingClientRect();
            return Boolean(found?.contains(
              document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)));"""
        return self.run(probe, selector)

    def texts(self, selector):
        shown = "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.run(f"return {shown}.map((e) => e.innerText)", selector)

    def set(self, selector, value):
        change = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.run(change, self.find(selector), value)

    def canvas(self, index=0):
        return self.run(f"return document.querySelectorAll('canvas')[{index}].toDataURL()")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "disable-gpu"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver")) as chromium:
        chromium.set_network_conditions(offline=True, latency=0, throughput=0)
        yield chromium


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.get_log("browser") == []
