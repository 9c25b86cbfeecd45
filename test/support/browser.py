"""Headless Chromium, driven by Selenium."""

import os
import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

TABLET, PHONE = (1280, 800), (390, 844)
TIMEOUT_S = 60
OFFLINE_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*",
)


class Browser:
    def __init__(self):
        browser_path, driver_path = shutil.which("chromium"), shutil.which("chromedriver")
        assert browser_path and driver_path, "install chromium and chromium-driver"
        options = webdriver.ChromeOptions()
        options.binary_location = browser_path
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in (*OFFLINE_FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)):
            options.add_argument(flag)
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(driver_path))

    def open_page(self, url, size_px=TABLET):
        metrics = {"width": size_px[0], "height": size_px[1], "deviceScaleFactor": 1}
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", {**metrics, "mobile": size_px == PHONE}
        )
        self.driver.get(url)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def get_text(self):
        """Return the page's visible text."""
        return self.driver.execute_script("return document.body.innerText")

    def click_button(self, text):
        def find_button():
            return next((button for button in self.find_all("button") if button.text == text), None)

        self.wait_until(find_button).click()

    def wait_until(self, condition):
        wait = WebDriverWait(self.driver, TIMEOUT_S, 0.05, [StaleElementReferenceException])
        try:
            return wait.until(lambda _: condition())
        except TimeoutException:
            raise AssertionError(f"timed out; the page shows: {self.get_text()}") from None

    def wait_for_text(self, text):
        self.wait_until(lambda: text in self.get_text())

    def wait_for_picture(self, send_frame=lambda: None):
        self.wait_until(lambda: send_frame() or self.find("#picture").get_property("naturalWidth"))

    def take_script_errors(self):
        """Return the console's errors since the previous call, except for failed requests."""
        return [entry for entry in self.driver.get_log("browser") if entry["source"] != "network"]

    def close(self):
        self.driver.quit()
