"""The loop of a recording session: read the camera, track, and show a mirrored preview."""

import logging
import math

from sign_perception.core.arrays import Image
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.rotation import rotate_image
from sign_perception.core.stamps import MAX_GAP_S, FrameClock
from sign_perception.core.track import StampedObservation
from sign_perception.datasets.messages import CAMERA_INFO_TYPE, SerializedMessage
from sign_perception.drawing.annotated import Annotator
from sign_perception.recording.cameras import Camera
from sign_perception.recording.screens import AMBER, Cue, Screen
from sign_perception.sources.images import ImageDecoder, get_header_stamp_s
from sign_perception.tracking.tracker import Tracker

DEFAULT_FRAME_PERIOD_S = 1 / 30
MAX_BAD_FRAME_COUNT = 30
"""This many undecodable frames in a row end the session."""


class QuitError(Exception):
    """The user ended the session."""


class EndOfStreamError(Exception):
    """The source of the session has no more frames."""


class Preview:
    """Time is measured by the frames, so that a recorded source behaves like a camera."""

    def __init__(self, camera: Camera, screen: Screen, tracker: Tracker) -> None:
        self.screen = screen
        self.image: Image | None = None
        self.image_messages: list[SerializedMessage] = []
        """The images that the last step received. Only the newest is tracked."""
        self.camera_info: SerializedMessage | None = None
        self.observation: StampedObservation = (None, math.nan)
        self.step_s = 0.0
        """The time by which the last step advanced."""
        self._camera, self._tracker = camera, tracker
        self._clock, self._decoder = FrameClock("the camera"), ImageDecoder()
        self._bad_frame_count = 0

    def run_step(self, cue: Cue) -> str:
        """Process the messages that have arrived and show `cue`. Return a pressed key, if any."""
        if (messages := self._camera()) is None:
            self.screen.show_cue(self.image, cue)  # It may explain why the last take is faulty.
            raise EndOfStreamError
        self.image_messages, self.step_s = [], 0.0
        for message in messages:
            if message.type == CAMERA_INFO_TYPE:
                self.camera_info = message
            else:
                self.image_messages.append(message)
        if self.image_messages:
            self._track_newest_image()
        if (key := self.screen.show_cue(self.image, cue).lower()) == "q":
            raise QuitError
        return key

    def wait_for_key(self, cue: Cue, timeout_s: float, keys: str = "") -> str:
        """Return the first of `keys` to be pressed, or an empty string after `timeout_s`."""
        is_paused = False
        while timeout_s > 0:
            paused_cue = cue._replace(instruction="Paused", colour=AMBER)
            key = self.run_step(paused_cue if is_paused else cue)
            if key and key in keys:
                return key
            is_paused ^= key == " "
            timeout_s -= self.step_s * (not is_paused)
        return ""

    def _track_newest_image(self) -> None:
        for message in self.image_messages:  # The clock classifies the step between frames.
            image_message = message.deserialize_payload()
            stamp_s = get_header_stamp_s(image_message.header)
            time_s = self._clock.resolve_time_s(stamp_s, message.receive_time_ns * 1e-9)
        try:
            rgb = self._decoder.decode_message(image_message)
        except SignPerceptionError as error:
            self._bad_frame_count += 1
            if self._bad_frame_count >= MAX_BAD_FRAME_COUNT:
                raise
            if self._bad_frame_count == 1:
                logging.warning("warning: skipped a frame: %s", error)
            self.image_messages.clear()
            return
        step_s, self._bad_frame_count = time_s - self.observation[1], 0
        self.step_s = step_s if 0 < step_s <= MAX_GAP_S else DEFAULT_FRAME_PERIOD_S
        self.observation = self._tracker.track(rgb, time_s), time_s
        upright = rotate_image(rgb, self._tracker.rotation_deg)
        self.image = Annotator().draw_frame(upright, *self.observation)[:, ::-1]
