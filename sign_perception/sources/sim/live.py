"""A simulated signer that waits, and signs each text that it is given."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from itertools import count, repeat

import cv2
import numpy as np

from sign_perception.core.arrays import Image
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.settings import LANGUAGE
from sign_perception.sources.frames import Frame, Source
from sign_perception.sources.sim.figure import Figure
from sign_perception.sources.sim.signer import FPS, build_script, get_rest_limbs

SIM_LIVE = "sim-live"
LEAVE, ENTER = "<leave>", "<enter>"
FRAME_STEP = 2
"""Every second frame of a script is drawn, which halves the CPU time of an endless stream."""
LIVE_FPS = FPS // FRAME_STEP
WALK_S = 0.6
MIN_ABSENCE_S = 3.0
"""The tracker keeps a signer id across a shorter absence, and each entrance is a new visitor."""
MAX_QUEUED_TEXTS = 100


class LiveSigner:
    """`queue_text` may be called from another thread than the one that reads the frames."""

    def __init__(self, language: str = LANGUAGE.default) -> None:
        self._language = language
        self._figure = Figure()
        self._rest_image = self._figure.draw_frame(get_rest_limbs())
        self._actions: deque[Iterable[Image]] = deque()
        self._is_present = True
        """Whether the signer is in the image after the last queued action."""

    def open_source(self) -> Source:
        """Return the endless stream. The caller plays it at the pace of its stamps."""
        return Source(SIM_LIVE, self._generate_frames())

    def queue_text(self, text: str) -> None:
        """Sign `text`, or perform `LEAVE` or `ENTER`, after the actions that are queued."""
        if len(self._actions) >= MAX_QUEUED_TEXTS:
            raise SignPerceptionError(f"{SIM_LIVE}: {MAX_QUEUED_TEXTS} texts are already queued")
        text = text.strip()
        if text in (LEAVE, ENTER):
            if self._is_present != (text == ENTER):
                self._is_present = text == ENTER
                self._actions.append(self._render_walk(is_entering=self._is_present))
        elif not self._is_present:
            raise SignPerceptionError(f"{SIM_LIVE}: nobody is in the image: send {ENTER} first")
        elif text.strip(", "):
            script = build_script(text, self._language)
            self._actions.append(map(self._figure.draw_frame, script[::FRAME_STEP]))

    def _generate_frames(self) -> Generator[Frame, None, None]:
        indices, last_image = count(), self._rest_image
        while True:
            for image in self._actions.popleft() if self._actions else [last_image]:
                last_image = image
                yield Frame(image, next(indices) / LIVE_FPS)

    def _render_walk(self, *, is_entering: bool) -> Iterator[Image]:
        images = list(map(self._shift_figure, np.linspace(0, 1, round(WALK_S * LIVE_FPS))))
        yield from reversed(images) if is_entering else images
        yield from repeat(images[-1], 0 if is_entering else round(MIN_ABSENCE_S * LIVE_FPS))

    def _shift_figure(self, fraction: float) -> Image:
        """Return the resting figure, moved to the right by `fraction` of the image's width."""
        height_px, width_px = self._rest_image.shape[:2]
        transform = np.array([[1.0, 0, round(fraction * width_px)], [0, 1, 0]])
        # The wall's colour varies only vertically, so its edge column fills the vacated area.
        return cv2.warpAffine(
            self._rest_image, transform, (width_px, height_px), borderMode=cv2.BORDER_REPLICATE
        )
