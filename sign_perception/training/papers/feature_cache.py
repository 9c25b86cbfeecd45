"""A disk cache of the features that frozen, exported CNNs compute for each take."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from sign_perception.core.arrays import FloatArray, IntArray
from sign_perception.core.files import write_atomically
from sign_perception.core.track import Track
from sign_perception.datasets.content_hash import compute_content_hash, get_cache_directory
from sign_perception.datasets.take_crops import iterate_observations_with_crops
from sign_perception.datasets.takes import Take
from sign_perception.datasets.track_cache import track_files
from sign_perception.features.triangle import compute_triangle_features
from sign_perception.model_store.runner import NetworkRunner
from sign_perception.papers.channels import CROP_CHANNELS, ChannelSequence, pad_frames
from sign_perception.papers.frame_samplers import sample_take
from sign_perception.pipeline.tracker_backend import TrackerBackend
from sign_perception.training.papers.image_augmentation import render_images, sample_augmentation
from sign_perception.training.papers.motion_augmentation import (
    augment_hand_positions,
    draw_frame_indices,
)

CACHE_VERSION = 1
MAX_ARRAYS_IN_MEMORY = 8000
"""Each array of features takes 40 kB."""


@dataclass(frozen=True)
class Sample:
    """A take that `preprocessing` does not discard, with its hands' positions (T, 2, 2)."""

    take: Take
    preprocessing: str
    backend: TrackerBackend
    hand_positions: FloatArray
    recording_hash: str
    """The prefix of this take's cache files, by which `dataset forget` finds them."""
    content_hash: str
    """The hash of the take's recording, its track and `preprocessing`."""

    @classmethod
    def from_take(
        cls, take: Take, track: Track, preprocessing: str, backend: TrackerBackend
    ) -> "Sample | None":
        if (sequence := sample_take(track.decode_observations(), preprocessing)) is None:
            return None
        recording_hash = compute_content_hash(take.path)
        prefix = f"{CACHE_VERSION} {preprocessing} {recording_hash}".encode()
        content_hash = hashlib.sha256(prefix + track.tables.tobytes()).hexdigest()
        positions = sequence.compute_hand_positions()
        return cls(take, preprocessing, backend, positions, recording_hash, content_hash)

    def load_sequence(self, *, with_crops: bool) -> ChannelSequence:
        (track,) = track_files([self.take.path], backend=self.backend)
        frames = (
            iterate_observations_with_crops(self.take.path, track)
            if with_crops
            else track.decode_observations()
        )
        sequence = sample_take(frames, self.preprocessing)
        assert sequence
        return sequence


class FeatureCache:
    """Holds each take's features, and those of `copy_count` augmented copies of a training take."""

    def __init__(self, cnn_paths: dict[str, Path], copy_count: int) -> None:
        self._cnns = {
            channel: (path.absolute(), compute_content_hash(path)[:16])
            for channel, path in cnn_paths.items()
        }
        self._copy_count = copy_count

    def compute_missing_features(self, samples: Sequence[Sample]) -> None:
        jobs = []
        for sample in samples:
            missing_paths = {
                (channel, variant): path
                for channel in self._cnns
                for variant in range(self._count_variants(sample, channel))
                if not (path := self._get_path(sample, channel, variant)).exists()
            }
            if missing_paths:
                jobs.append(delayed(_write_features)(sample, self._cnns, missing_paths))
        results = Parallel(n_jobs=-1 if len(jobs) > 8 else 1, return_as="generator")(jobs)
        for _ in tqdm(results, "features", len(jobs), unit="take", delay=1, disable=None):
            pass

    def load_inputs(
        self,
        samples: Sequence[Sample],
        channels: Sequence[str],
        rng: np.random.Generator | None = None,
    ) -> dict[str, FloatArray]:
        """Return features (N, 16, F) for each channel, augmented if `rng` is given."""
        rows = [self._load_sample(sample, channels, rng) for sample in samples]
        return {channel: np.array([row[channel] for row in rows]) for channel in channels}

    def _load_sample(
        self, sample: Sample, channels: Sequence[str], rng: np.random.Generator | None
    ) -> dict[str, FloatArray]:
        positions, variant = sample.hand_positions, 0
        indices: IntArray = np.arange(len(positions))
        if rng:
            variant = int(rng.integers(1 + self._copy_count))
            indices = draw_frame_indices(len(positions), rng)
            positions = augment_hand_positions(positions, rng)

        def load_features(channel: str) -> FloatArray:
            if channel == "triangle":
                return compute_triangle_features(positions[indices])
            path = self._get_path(sample, channel, variant % self._count_variants(sample, channel))
            return np.asarray(_load_array(path)[indices])

        return {channel: pad_frames(load_features(channel)) for channel in channels}

    def _count_variants(self, sample: Sample, channel: str) -> int:
        return 1 + self._copy_count * (channel in CROP_CHANNELS and sample.take.split == "train")

    def _get_path(self, sample: Sample, channel: str, variant: int) -> Path:
        directory = get_cache_directory() / "features" / self._cnns[channel][1]
        return directory / f"{sample.recording_hash}-{sample.content_hash}-{channel}{variant}.npy"


def _write_features(
    sample: Sample, cnns: dict[str, tuple[Path, str]], paths: dict[tuple[str, int], Path]
) -> None:
    """Write the features of each (channel, variant) in `paths`. Variant 0 is not augmented."""
    with_crops = any(channel in CROP_CHANNELS for channel, _ in paths)
    sequence = sample.load_sequence(with_crops=with_crops)
    for (channel, variant), path in paths.items():
        rng = np.random.default_rng([int(sample.content_hash, 16), variant])
        images = render_images(sequence, channel, sample_augmentation(rng) if variant else None)
        cnn = _load_cnn(*cnns[channel])
        # A short sign repeats frames, and the CNN runs once for each distinct frame.
        distinct_images = dict(zip(sequence.frames, images, strict=True))
        features = {frame: cnn(picture=image) for frame, image in distinct_images.items()}
        padded = pad_frames(np.array([features[frame] for frame in sequence.frames]))
        with write_atomically(path, private=True) as file:
            np.save(file, padded.astype(np.float16))


@lru_cache(maxsize=3)
def _load_cnn(path: Path, _content_hash: str) -> NetworkRunner:
    return NetworkRunner(path, "image")


@lru_cache(maxsize=MAX_ARRAYS_IN_MEMORY)
def _load_array(path: Path) -> FloatArray:
    return np.asarray(np.load(path))
