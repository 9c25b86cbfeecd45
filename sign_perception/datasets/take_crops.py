"""The cached observations of a take, joined with the image crops of its frames."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.track import TRACK_SUFFIX, StampedObservation, Track
from sign_perception.features.crops import attach_crops
from sign_perception.sources.selection import open_source

STAMP_TOLERANCE_S = 1e-4


def iterate_observations_with_crops(path: Path, track: Track) -> Iterator[StampedObservation]:
    """Yield each observation of `track` with crops from the matching frame of `path`."""
    if path.suffix.lower() == TRACK_SUFFIX:
        raise SignPerceptionError(f"{path}: the model needs image crops, but this has no images")
    with closing(open_source(str(path.absolute())).frames) as frames:
        for observation, stamp_s in track.decode_observations():
            earliest_s = stamp_s - STAMP_TOLERANCE_S
            if frame := next((frame for frame in frames if frame.stamp_s > earliest_s), None):
                yield attach_crops(observation, frame.rgb), stamp_s
