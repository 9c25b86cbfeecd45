"""Frame selection for the triangle paper's models, on a live stream or a recorded take."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from sign_perception.core.config.gate import GateConfig
from sign_perception.core.continuity import ContinuityMonitor
from sign_perception.core.topology import RIGHT
from sign_perception.core.track import StampedObservation
from sign_perception.features.segment import Segment
from sign_perception.features.segmenter import Segmenter
from sign_perception.features.word_inputs import FRAME_COUNT
from sign_perception.papers.box_normalizer import BoxNormalizer
from sign_perception.papers.channels import ChannelSequence, FrameRegions
from sign_perception.papers.paper_sampling import sample_paper_sequence

PREPROCESSINGS = ("stream", "paper")
MIN_FRAME_INTERVAL_S = 0.06
DOMINANCE_SWITCH_RATIO = 1.3
"""The other hand becomes dominant when its path is this many times as long."""
SEGMENT_MARGIN_S = 0.3
MAX_BUFFERED_FRAMES = round((GateConfig.max_sign_s + 2) * 60)


class StreamFrameSampler:
    """Keeps about 15 frames a second while the motion gate reports movement.

    A frame is selected on arrival, so a CNN can process it before the sign ends.
    """

    def __init__(self) -> None:
        self.frames: deque[FrameRegions] = deque(
            maxlen=round(GateConfig.max_sign_s / MIN_FRAME_INTERVAL_S)
        )
        self.dominant, self._paths_px = RIGHT, np.zeros(2)

    def add_frame(self, frame: FrameRegions | None, *, is_moving: bool) -> None:
        if frame is None or not is_moving:
            return
        interval_s = frame.stamp_s - self.frames[-1].stamp_s if self.frames else np.inf
        if 0 <= interval_s < MIN_FRAME_INTERVAL_S:
            return
        if 0 <= interval_s <= GateConfig.hold_s:
            steps_px = np.linalg.norm(frame.centres - self.frames[-1].centres, axis=-1)
            self._paths_px += steps_px[1:]
        else:
            self._reset_sign()
        other = 1 - self.dominant
        if self._paths_px[other] > DOMINANCE_SWITCH_RATIO * self._paths_px[self.dominant]:
            self.dominant = other
        self.frames.append(frame)

    def sample_segment(self, segment: Segment) -> ChannelSequence | None:
        """Return 16 evenly spaced frames of `segment`, repeating frames if it has fewer."""
        frames = [
            frame for frame in self.frames if segment.start_s <= frame.stamp_s <= segment.end_s
        ]
        indices = np.rint(np.linspace(0, len(frames) - 1, FRAME_COUNT)).astype(int)
        sequence = (
            ChannelSequence([frames[index] for index in indices], self.dominant) if frames else None
        )
        self._reset_sign()
        return sequence

    def _reset_sign(self) -> None:
        self.frames.clear()
        self.dominant, self._paths_px = RIGHT, np.zeros(2)


class PaperFrameSampler:
    """Buffers every frame, because the paper's sampling step depends on the sign's length."""

    def __init__(self) -> None:
        self._frames: deque[FrameRegions] = deque(maxlen=MAX_BUFFERED_FRAMES)

    def add_frame(self, frame: FrameRegions | None, *, is_moving: bool) -> None:
        if frame:
            if self._frames and frame.stamp_s < self._frames[-1].stamp_s:
                self._frames.clear()
            self._frames.append(frame)

    def sample_segment(self, segment: Segment) -> ChannelSequence | None:
        start_s = segment.start_s - SEGMENT_MARGIN_S
        frames = [frame for frame in self._frames if frame.stamp_s >= start_s]
        self._frames.clear()
        return sample_paper_sequence(frames)


def sample_take(frames: Iterable[StampedObservation], preprocessing: str) -> ChannelSequence | None:
    """Return the sequence of a take's main movement, or None if `preprocessing` discards it."""
    if preprocessing == "paper":
        return sample_paper_sequence(
            [FrameRegions.from_observation(observation) for observation, _ in frames]
        )
    segmenter, sampler = Segmenter(BoxNormalizer), StreamFrameSampler()
    continuity = ContinuityMonitor()
    candidates: list[tuple[float, ChannelSequence | None]] = []

    def add_candidates(segments: Iterable[Segment]) -> None:
        candidates.extend(
            (segment.moving_s, sampler.sample_segment(segment)) for segment in segments
        )

    for observation, stamp_s in frames:
        if continuity.detect_break(observation, stamp_s):
            add_candidates(segmenter.pause_stream())
            segmenter.flush_stream()
        add_candidates(segmenter.add_observation(observation, stamp_s))
        sampler.add_frame(FrameRegions.from_observation(observation), is_moving=segmenter.is_moving)
    add_candidates(segmenter.flush_stream())
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None
