"""The node with which `doctor` subscribes to a camera and tracks its frames."""

import faulthandler
import time
from collections.abc import Iterator
from threading import Event
from typing import Any

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.litert import STDERR_DESCRIPTOR
from sign_perception.core.stamps import FrameClock
from sign_perception.nodes.support.base import DISCOVERY_DELAY_S, POLL_PERIOD_S, BaseNode, run_node
from sign_perception.nodes.support.camera_feed import LOSS_ADVICE, CameraFeed
from sign_perception.nodes.support.transport import configure_image_transport
from sign_perception.nodes.tools.findings import Finding
from sign_perception.sources.images import ImageDecoder, get_header_stamp_s
from sign_perception.tracking.hand_sizes import HandSizeMonitor
from sign_perception.tracking.tracker import Tracker

MIN_RATE_HZ = 8.0
MAX_LOST_SHARE = 0.1
WATCHDOG_MARGIN_S = 60.0


class CameraCheckNode(BaseNode):
    """Tracks `topic` for `duration_s` from its first frame, and appends to `findings`."""

    def __init__(
        self,
        topic: str,
        compressed: bool,
        networks: str,
        duration_s: float,
        findings: list[Finding],
    ) -> None:
        super().__init__("doctor")
        self._tracker, self._hand_sizes = Tracker(networks=networks), HandSizeMonitor()
        self._duration_s, self._findings = duration_s, findings
        self._arrival_times_s: list[float] = []
        self._resolution = self._frame_error = ""
        self._stamp_warnings: list[str] = []
        self._frame_clock = FrameClock(topic, self._stamp_warnings.append)
        self._decoder = ImageDecoder()
        self._feed = CameraFeed(self, topic, compressed=compressed)

    def run_loop(self, stop: Event) -> None:
        deadline_s = time.monotonic() + max(self._duration_s, DISCOVERY_DELAY_S)
        while not stop.is_set() and time.monotonic() < deadline_s:
            if (image := self._feed.take_latest_image(POLL_PERIOD_S)) is not None:
                self._arrival_times_s.append(time.monotonic())
                deadline_s = self._arrival_times_s[0] + self._duration_s
                self._track_image(image)
        if self._resolution:
            self._findings += [*self._check_stream(), self._check_hands()]
        else:
            no_frames = f"no frames on {self._feed.topic}: {self._feed.explain_missing_frames()}"
            self._findings.append(Finding("FIX", "camera", self._frame_error or no_frames))

    def _track_image(self, image: Any) -> None:
        try:
            rgb = self._decoder.decode_message(image)
            self._resolution = f"{rgb.shape[1]}x{rgb.shape[0]}"
            time_s = self._frame_clock.resolve_time_s(get_header_stamp_s(image.header), time.time())
            self._hand_sizes.add_observation(self._tracker.track(rgb, time_s))
        except SignPerceptionError as error:
            self._frame_error = str(error)

    def _check_stream(self) -> Iterator[Finding]:
        feed, times_s = self._feed, self._arrival_times_s
        yield Finding("ok", "camera", f"{self._resolution} on {feed.topic}")
        yield from (Finding("note", "stamps", warning) for warning in self._stamp_warnings)
        if rotation_deg := self._tracker.rotation_deg:
            yield Finding("note", "rotation", f"the image is upright after {rotation_deg} degrees")
        if self._tracker.lighting_problem:
            yield Finding("FIX", "light", self._tracker.lighting_problem)
        policy = "reliable" if feed.reliable else "best effort"
        if feed.lost > MAX_LOST_SHARE * len(times_s):
            yield Finding("FIX", "QoS", f"{policy}, and {feed.lost} frames lost: {LOSS_ADVICE}")
        else:
            yield Finding("ok", "QoS", f"{policy}, which the tracker matches")
        rate_hz = (len(times_s) - 1) / max(times_s[-1] - times_s[0], 1e-3)
        if rate_hz < MIN_RATE_HZ:
            advice = "raise the camera's rate to 10 or more, or send it compressed"
            yield Finding("FIX", "rate", f"{rate_hz:.1f} frames a second are tracked: {advice}")
        else:
            yield Finding("ok", "rate", f"{rate_hz:.0f} frames a second are tracked")

    def _check_hands(self) -> Finding:
        if self._hand_sizes.problem:
            return Finding("FIX", "hands", self._hand_sizes.problem)
        if self._hand_sizes.typical_px:
            return Finding("ok", "hands", f"{self._hand_sizes.typical_px:.0f} pixels long")
        return Finding("note", "hands", "none seen: hold one up where a signer would stand")


def check_camera(topic: str, compressed: bool, networks: str, duration_s: float) -> list[Finding]:
    """Run a `CameraCheckNode` in this process, and return its findings.

    Python cannot interrupt a call that blocks inside DDS. After `WATCHDOG_MARGIN_S` of overtime,
    a native thread therefore prints the stacks and ends the process with status 1.
    """
    findings: list[Finding] = []
    configure_image_transport()
    timeout_s = duration_s + WATCHDOG_MARGIN_S
    faulthandler.dump_traceback_later(timeout_s, file=STDERR_DESCRIPTOR, exit=True)
    try:
        run_node(
            lambda: CameraCheckNode(topic, compressed, networks, duration_s, findings), args=[]
        )
    finally:
        faulthandler.cancel_dump_traceback_later()
    return findings or [Finding("FIX", "camera", "the check failed: see the message above")]
