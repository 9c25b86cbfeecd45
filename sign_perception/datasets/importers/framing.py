"""The position and scale of the body in clips that store only hands.

A signer of a studio set stands at nearly the same position in every clip (within about 0.07 body
units), so the clips that are available as video give the framing of the others.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import compute_body_unit_px
from sign_perception.core.track import Track
from sign_perception.datasets.takes import Take


class Framing(NamedTuple):
    """The face position and body unit, in image heights from the centre of the top edge."""

    face_x: float
    face_y: float
    unit: float
    frame_s: float

    def to_body_units(self, points: FloatArray) -> FloatArray:
        return np.asarray((points - (self.face_x, self.face_y)) / self.unit)


STUDIO_FRAMING = Framing(face_x=0.016, face_y=0.26, unit=0.427, frame_s=1 / 30)
"""The median of the WLASL videos."""
WEBCAM_FRAMING = Framing(face_x=0.0, face_y=0.39, unit=0.476, frame_s=1 / 12.5)
"""The median of the learners' takes that have a pose. Their frame rate is an assumption."""


class FramingTable:
    """The framing of each video and each signer in `takes`, measured on `tracks`."""

    def __init__(self, takes: Sequence[Take], tracks: Sequence[Track]) -> None:
        self._by_clip: dict[str, Framing] = {}
        by_signer = defaultdict(list)
        for take, track in zip(takes, tracks, strict=True):
            if framing := _measure_framing(track):
                self._by_clip[take.path.stem] = framing
                by_signer[take.signer].append(framing)
        self._by_signer = {signer: _compute_median(clips) for signer, clips in by_signer.items()}

    def get_framing(self, video_id: str, signer: str) -> Framing:
        """Return the framing of the video, or else of the signer, or else `STUDIO_FRAMING`."""
        return self._by_clip.get(video_id) or self._by_signer.get(signer) or STUDIO_FRAMING


def _measure_framing(track: Track) -> Framing | None:
    frame_s = float(np.median(np.diff(track.stamps_s)))
    framings = []
    for observation, _ in track.decode_observations():
        if observation and observation.body is not None and observation.face_box:
            (width, height), (x, y) = observation.size_px, observation.face_box.centre
            unit = compute_body_unit_px(observation.body) / height
            framings.append(Framing((x - width / 2) / height, y / height, unit, frame_s))
    return _compute_median(framings) if framings else None


def _compute_median(framings: list[Framing]) -> Framing:
    return Framing(*np.median(framings, axis=0).tolist())
