"""The file that `recognize --annotated` writes: a video, or an image for one photo."""

from pathlib import Path

import cv2

from sign_perception.core.arrays import Image
from sign_perception.core.event import Event
from sign_perception.core.files import require_new_path, write_atomically
from sign_perception.core.observation import Observation
from sign_perception.drawing.annotated import Annotator
from sign_perception.drawing.video_writer import VideoWriter

LAST_CAPTION_S = 0.9


class ImageWriter:
    """Writes one frame, in the format that the suffix of `path` selects."""

    def __init__(self, path: Path) -> None:
        require_new_path(path)
        self._path = path
        self._rgb: Image | None = None

    def write_frame(self, rgb: Image, _stamp_s: float) -> None:
        self._rgb = rgb

    def close(self) -> None:
        if self._rgb is not None:
            _, data = cv2.imencode(self._path.suffix, cv2.cvtColor(self._rgb, cv2.COLOR_RGB2BGR))
            with write_atomically(self._path, private=True) as file:
                file.write(data.tobytes())


class AnnotatedOutput:
    """Annotates the frames of successive streams and passes them to `writer`."""

    def __init__(self, writer: VideoWriter | ImageWriter) -> None:
        self._writer = writer
        self._annotator = Annotator()
        self._last_frame: tuple[Image, Observation | None, float] | None = None

    def add_frame(
        self, rgb: Image, observation: Observation | None, stamp_s: float, events: list[Event]
    ) -> None:
        for event in events:
            self._annotator.add_event(event)
        self._writer.write_frame(self._annotator.draw_frame(rgb, observation, stamp_s), stamp_s)
        self._last_frame = rgb, observation, stamp_s

    def end_stream(self, events: list[Event]) -> None:
        """Hold the last frame for `LAST_CAPTION_S` if there are final `events` to show."""
        if events and self._last_frame:
            rgb, observation, stamp_s = self._last_frame
            self.add_frame(rgb, observation, stamp_s + LAST_CAPTION_S, events)
        self._annotator, self._last_frame = Annotator(), None

    def close(self) -> None:
        self._writer.close()
