"""The cost of one open page, and the delay from a message to the page, through real nodes.

It drives Chromium with the tests' helper: PYTHONPATH=test python -m benchmarks.screen
"""

import json
import os
import socket
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import cv2
import numpy as np
import rclpy
from std_msgs.msg import String

from benchmarks import DATA
from benchmarks.nodes import read_cpu_s
from sign_perception.core import topics
from sign_perception.core.event import Event
from sign_perception.nodes.tools.processes import make_isolated_environment, start_node_process
from sign_perception.sources.video import open_video
from support.browser import Browser

PHASE_S = 15.0
SAMPLE_COUNT = 30
RECORD_PAINT_TIMES = """
window.paintTimes = {};
new MutationObserver(() => {
  const texts = ["prompt", "feedback-text"].map(id => document.getElementById(id).textContent);
  requestAnimationFrame(() => texts.forEach(text => { paintTimes[text] ??= Date.now(); }));
}).observe(document.body, {subtree: true, childList: true});"""


def measure_loads(pids: dict[str, int]) -> dict[str, float]:
    """Return the percentage of a core that each process uses during `PHASE_S`."""
    start_cpu_s = {name: read_cpu_s(pid) for name, pid in pids.items()}
    time.sleep(PHASE_S)
    return {
        name: round(100 * (read_cpu_s(pid) - start_cpu_s[name]) / PHASE_S, 1)
        for name, pid in pids.items()
    }


def measure_delays(browser: Browser, topic: str, messages: dict[str, str]) -> list[float]:
    """Publish each message, and return the p50 and p95 of the milliseconds until it is painted.

    The keys of `messages` are the texts that the page then shows.
    """
    node = rclpy.create_node("probe")
    publisher, delays_ms = node.create_publisher(String, topic, 10), []
    time.sleep(4)  # Discovery.
    for text, message in messages.items():
        start_ms = 1000 * time.time()
        publisher.publish(String(data=message))
        time.sleep(0.3)
        browser.wait_for_text(text)
        paint_ms = browser.driver.execute_script("return paintTimes[arguments[0]]", text)
        delays_ms.append(paint_ms - start_ms)
    node.destroy_node()
    return list(map(round, np.percentile(delays_ms, [50, 95])))


def make_questions(choice_count: int) -> dict[str, str]:
    choices = [f"{chr(97 + index % 26)}name {index}" for index in range(choice_count)]
    prompts = [f"Question {index} of {choice_count} choices" for index in range(SAMPLE_COUNT // 5)]
    return {text: json.dumps({"id": text, "prompt": text, "choices": choices}) for text in prompts}


def main() -> None:
    os.environ.update(make_isolated_environment())
    rclpy.init()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ExitStack() as stack:
        # One repeated webcam frame keeps the tracker's own load equal in all phases.
        photo = Path(stack.enter_context(tempfile.TemporaryDirectory()), "frame.png")
        rgb = next(open_video(DATA / "asl_webcam_video" / "yes.mkv").frames).rgb
        cv2.imwrite(str(photo), cv2.resize(rgb, (640, 480))[..., ::-1])
        browser = stack.enter_context(closing(Browser()))
        pids = {
            name: stack.enter_context(start_node_process(name, parameters)).pid
            for name, parameters in (
                ("tracker", {}),
                ("screen", {"screen_port": port}),
                ("recognizer", {}),
                ("camera", {"source": str(photo), "loop": True}),
            )
        }
        time.sleep(PHASE_S)
        print("no page, % of a core:", measure_loads(pids))
        for path in ("/operator", "/"):
            browser.open_page(f"http://127.0.0.1:{port}{path}")
            browser.wait_for_picture()
            print(f"{path}, % of a core:", measure_loads(pids))
        browser.driver.execute_script(RECORD_PAINT_TIMES)
        events = {
            text: Event(kind="sign", text=text, confidence=1, start=0, end=0, signer_id=1).to_json()
            for text in (f"word {index}" for index in range(SAMPLE_COUNT))
        }
        print("event to page, p50 and p95 ms:", measure_delays(browser, topics.EVENTS, events))
        for choice_count in (4, 10_000):
            delays_ms = measure_delays(browser, topics.ASK, make_questions(choice_count))
            print(f"question of {choice_count} choices to page, p50 and p95 ms:", delays_ms)


if __name__ == "__main__":
    main()
