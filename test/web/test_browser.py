"""Both pages in Chromium, on a server without ROS. `make test-browser` runs these."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest

pytest.importorskip("selenium")

from sign_perception.dialogue.messages import Answer, SignerStatus
from sign_perception.web.operator_state import NodeReport
from support.browser import PHONE, TABLET, Browser
from support.screen import NOBODY, PRESENT, make_question, make_screen_event, serve_screen

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"
STATES = {
    "idle": {"status": NOBODY},
    "word": {"event": make_screen_event("sign", "thank you")},
    "choices": {"question": make_question("Who are you visiting?", ["Fátima Ruiz", "Marco"])},
    "rejected": {
        "status": replace(PRESENT, framing="face_out_of_frame"),
        "question": make_question("A long question. " * 12, [f"Name {n}" for n in range(30)]),
        "event": make_screen_event("rejected", reason="interrupted"),
    },
    "spelling": {
        "status": replace(PRESENT, partial_text="christopher", framing="too_far"),
        "question": make_question("Please spell your name.", mode="letters"),
    },
    "no camera": {"status": SignerStatus(), "question": make_question("W" * 100, mode="digits")},
}
MEASURE_TEXTS = """
return Array.from(document.querySelectorAll("body *")).filter(element =>
  element.checkVisibility() && Array.from(element.childNodes).some(
    node => node.nodeType === Node.TEXT_NODE && node.data.trim())
).map(element => {
  let surface = element;
  while (getComputedStyle(surface).backgroundColor.startsWith("rgba")) surface = surface.parentNode;
  return [element.textContent, getComputedStyle(element).color,
          getComputedStyle(surface).backgroundColor];
});"""
MEASURE_CONTROLS = """
return Array.from(document.querySelectorAll("button, input")).filter(
  element => element.checkVisibility()
).map(element => Math.min(element.offsetWidth, element.offsetHeight));"""


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    errors = chromium.take_script_errors()
    chromium.driver.get("about:blank")
    assert errors == []


@pytest.fixture
def served():
    with serve_screen() as served:
        yield served


def compute_contrast(*colours):
    """Return the WCAG contrast ratio of two CSS rgb() colours."""
    channels = np.array([re.findall(r"\d+", colour) for colour in colours], float) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    luminances = linear @ (0.2126, 0.7152, 0.0722) + 0.05
    return luminances.max() / luminances.min()


def check_accessibility(browser, size_px):
    run_script = browser.driver.execute_script
    for text, *colours in run_script(MEASURE_TEXTS):
        assert compute_contrast(*colours) >= 4.5, text
    assert min(run_script(MEASURE_CONTROLS), default=44) >= 44
    assert run_script("return document.documentElement.scrollWidth") <= size_px[0]


@pytest.mark.parametrize(("language", "size_px"), [("en", TABLET), ("es", TABLET), ("es", PHONE)])
def test_every_state_fits_and_has_contrast_and_large_targets(browser, language, size_px):
    with serve_screen(language=language) as served:
        for name, state in STATES.items():
            served.show(PRESENT)
            served.show(NOBODY)
            served.show(**state)
            browser.open_page(served.urls.visitor, size_px)
            browser.wait_until(lambda: not re.search("Conn?ect", browser.get_text()))
            if name in ("spelling", "no camera"):
                browser.wait_until(lambda: browser.find_all(".tile"))
            check_accessibility(browser, size_px)
            for selector in ("#prompt", "#feedback-content", *["html"] * (size_px == TABLET)):
                heights = map(browser.find(selector).get_property, ("scrollHeight", "clientHeight"))
                assert next(heights) <= next(heights) + 1, (name, selector)
        browser.open_page(served.urls.operator, size_px)
        browser.wait_for_text("thank you")
        check_accessibility(browser, size_px)


def test_prompts_choices_and_labels_are_text(browser, served):
    with served.screen.edit_state():
        served.screen.operator.take_counts = {MARKUP: 1}
        served.screen.operator.add_report("tracker", NodeReport("error", MARKUP, {MARKUP: MARKUP}))
    answer = Answer("q1", "answered", MARKUP, "touch", alternatives=[(MARKUP, 1)])
    served.show(question=make_question(f"{MARKUP}\n你好", [MARKUP]), answer=answer)
    for url, expected_count in ((served.urls.visitor, 3), (served.urls.operator, 6)):
        browser.open_page(url)
        browser.wait_for_text(MARKUP)
        assert browser.get_text().count(MARKUP) == expected_count
        assert not browser.find_all("b, [onerror]")


def test_a_number_is_entered_on_the_chart_and_a_name_on_the_keyboard(browser, served):
    browser.open_page(served.urls.visitor)
    served.show(question=make_question(mode="digits"))
    for text in "219":
        browser.click_button(text)
    browser.find("#erase").click()
    browser.find("#answer-text").send_keys("x4")
    browser.click_button("Send")
    browser.wait_until(lambda: served.calls)
    served.show(question=make_question("Name?", mode="letters", question_id="q2"))
    browser.click_button("Z")
    browser.find("#answer-text").send_keys("oë\n")
    browser.wait_until(lambda: len(served.calls) == 2)
    assert served.calls == [("answer_question", "q1", "214"), ("answer_question", "q2", "zoë")]


def test_a_choice_of_a_long_list_is_found_by_typing(browser, served):
    served.show(question=make_question(choices=[*map(str, range(9999)), "Fátima Ruiz"]))
    browser.open_page(served.urls.visitor, PHONE)
    browser.wait_for_text("9976 more")
    browser.find("#answer-text").send_keys("fat")
    browser.wait_until(lambda: len(browser.find_all("#choices button")) == 1)
    browser.click_button("Fátima Ruiz")
    assert browser.wait_until(lambda: served.calls) == [("answer_question", "q1", "Fátima Ruiz")]


def test_advice_follows_the_reason_and_the_framing(browser, served):
    browser.open_page(served.urls.visitor)
    served.show(question=make_question(), event=make_screen_event("rejected", reason="too_fast"))
    browser.wait_for_text("Please sign more slowly.")
    assert not browser.find("#framing").is_displayed()
    served.show(replace(PRESENT, framing="too_near"), make_question())
    browser.wait_for_text("Take a step back")


def test_nothing_of_a_visitor_remains_after_they_leave(browser, served):
    jpeg = cv2.imencode(".jpg", np.zeros((48, 64, 3), np.uint8))[1].tobytes()
    served.show(replace(PRESENT, partial_text="jul"), make_question("Are you Julia?"))
    browser.open_page(served.urls.visitor)
    browser.wait_for_picture(lambda: served.screen.set_preview(jpeg))
    browser.find("#answer-text").send_keys("Julia")
    served.show(NOBODY)
    browser.wait_for_text("You can sign to me")
    assert "jul" not in browser.find("body").get_property("textContent").lower()
    assert browser.find("#answer-text").get_property("value") == ""
    assert not browser.find("#picture").get_attribute("src")


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2"])
def test_the_page_recovers_when_the_server_restarts(browser, host):
    with serve_screen(host) as served:
        served.show(statement="Before")
        browser.open_page(served.urls.visitor)
        browser.wait_for_text("Before")
    browser.wait_for_text("Connecting")
    with serve_screen(host, urlsplit(served.urls.visitor).port, language="es") as served:
        served.show(question=make_question(choices=["Sí"]))
        browser.wait_for_text("toque su respuesta")
        browser.click_button("Sí")
        assert browser.wait_until(lambda: served.calls) == [("answer_question", "q1", "Sí")]
