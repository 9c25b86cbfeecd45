"""LiteRT inference for the triangle paper's word models."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.formats import read_description
from sign_perception.core.observation import Observation
from sign_perception.features.posture import BodyNormalizer
from sign_perception.features.segment import Segment
from sign_perception.model_store.directories import CHANNELS_FILE, WORDS_NETWORK_FILE
from sign_perception.model_store.runner import NetworkRunner
from sign_perception.papers.box_normalizer import BoxNormalizer
from sign_perception.papers.channels import CHANNEL_SHAPES, CROP_CHANNELS, FrameRegions, pad_frames
from sign_perception.papers.frame_samplers import (
    PREPROCESSINGS,
    PaperFrameSampler,
    StreamFrameSampler,
)
from sign_perception.recognition.words.word_scorer import ClassifierScorer

MAX_FRAMES_PER_STEP = 3
"""The new frame and two earlier ones, which are encoded again if the dominant hand has changed."""


@dataclass(frozen=True)
class ChannelsDescription:
    """The content of `CHANNELS_FILE`."""

    channels: list[str]
    preprocessing: str

    def __post_init__(self) -> None:
        if self.preprocessing not in PREPROCESSINGS:
            raise ValueError(f"unknown preprocessing {self.preprocessing!r}")
        if not CHANNEL_SHAPES.keys() >= set(self.channels):
            raise ValueError(f"unknown channel in {self.channels}")


def get_cnn_path(directory: Path, channel: str) -> Path:
    return directory / f"{channel}.tflite"


class ChannelWordScorer(ClassifierScorer):
    """A `WordScorer` whose CNNs process each sampled frame while the sign is being made."""

    supports_boxes = True
    normalizer: type[BodyNormalizer] = BoxNormalizer

    def __init__(self, directory: Path) -> None:
        description = read_description(directory / CHANNELS_FILE, ChannelsDescription)
        self._cnns = {
            channel: NetworkRunner(get_cnn_path(directory, channel), channel)
            for channel in description.channels
            if channel != "triangle"
        }
        self._recurrent = NetworkRunner(directory / WORDS_NETWORK_FILE, "word")
        if self._recurrent.input_shapes.keys() != set(description.channels):
            raise SignPerceptionError(f"{directory}: its network and its channels do not match")
        super().__init__(directory, self._recurrent.output_size - 1)
        self.needs_crops = not CROP_CHANNELS.isdisjoint(description.channels)
        self._sampler = (
            StreamFrameSampler() if description.preprocessing == "stream" else PaperFrameSampler()
        )
        self._features: WeakKeyDictionary[FrameRegions, dict[tuple[str, int], FloatArray]] = (
            WeakKeyDictionary()
        )

    def add_observation(self, observation: Observation | None, *, is_moving: bool) -> None:
        if self.needs_crops and observation and observation.crops is None:
            raise SignPerceptionError("the model reads image crops, and the input has none")
        sampler = self._sampler
        sampler.add_frame(FrameRegions.from_observation(observation), is_moving=is_moving)
        if not isinstance(sampler, StreamFrameSampler):
            return
        for channel in self._cnns:
            key = _make_cache_key(channel, sampler.dominant)
            pending = (
                frame
                for frame in reversed(sampler.frames)
                if key not in self._features.get(frame, ())
            )
            for frame in islice(pending, MAX_FRAMES_PER_STEP):
                self._encode_frame(frame, channel, sampler.dominant)

    def compute_evidence(self, segments: Sequence[Segment]) -> None:
        """Return None, because the frames of a segment can be sampled only once."""

    def compute_scores(self, segment: Segment) -> FloatArray | None:
        """Return the logits of `segment`, or None if the model's preprocessing discards it."""
        if (sequence := self._sampler.sample_segment(segment)) is None:
            return None
        inputs = {}
        for channel in self._cnns:
            features = [
                self._encode_frame(frame, channel, sequence.dominant) for frame in sequence.frames
            ]
            inputs[channel] = pad_frames(np.array(features))
        if "triangle" in self._recurrent.input_shapes:
            inputs["triangle"] = sequence.compute_triangle_channel()
        return self._recurrent(**inputs)

    def _encode_frame(self, frame: FrameRegions, channel: str, dominant: int) -> FloatArray:
        cache, key = self._features.setdefault(frame, {}), _make_cache_key(channel, dominant)
        if key not in cache:
            cache[key] = self._cnns[channel](picture=frame.render_channel(channel, dominant))
        return cache[key]


def _make_cache_key(channel: str, dominant: int) -> tuple[str, int]:
    return channel, 0 if channel == "face" else dominant
