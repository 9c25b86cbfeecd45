"""The tracks of many takes, extracted in parallel and cached by content and tracker version."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.keypoint_layout import LAYOUT_VERSION
from sign_perception.core.track import TRACK_SUFFIX, Track
from sign_perception.datasets import cache_expiry
from sign_perception.datasets.content_hash import compute_content_hash, get_cache_directory
from sign_perception.datasets.extraction import check_take_duration, extract_track
from sign_perception.datasets.layout import PRIVATE_DIRECTORY_MODE, create_private_directories
from sign_perception.datasets.takes import ErrorHandler, Take
from sign_perception.papers.box_tracker import DETECTOR_DESCRIPTION_FILE, DETECTOR_NETWORK_FILE
from sign_perception.pipeline.tracker_backend import KEYPOINT_BACKEND, TrackerBackend
from sign_perception.tracking.tracker import TRACKER_VERSION

TrackResult = Track | SignPerceptionError

MAX_SERIAL_JOB_COUNT = 3
"""This many takes are tracked in less time than a process pool needs to start."""


class TrackingJob(NamedTuple):
    recording: Path
    scale: float
    track_path: Path
    """The cache file, or the recording itself if that is a keypoint file."""


def track_takes(
    takes: Sequence[Take],
    on_error: ErrorHandler,
    backend: TrackerBackend = KEYPOINT_BACKEND,
    *,
    cleans_cache: bool = True,
) -> Iterator[tuple[Take, Track]]:
    """Yield each take with its track, one at a time. An unreadable take goes to `on_error`.

    `cleans_cache` deletes the expired cache files, which a command needs to do only once.
    """
    jobs = _plan_jobs([take.path for take in takes], None, backend)
    if cleans_cache:
        cache_expiry.delete_expired_files()
    for take, result in zip(takes, _run_jobs(jobs, backend), strict=True):
        if isinstance(result, Track):
            yield take, result
        else:
            on_error(result)


def track_files(
    files: Sequence[Path],
    scales: Sequence[float] | None = None,
    backend: TrackerBackend = KEYPOINT_BACKEND,
) -> list[Track]:
    """Return the track of each file. Photos are first resized by their factor in `scales`."""
    tracks = []
    for result in _run_jobs(_plan_jobs(files, scales, backend), backend):
        if not isinstance(result, Track):
            raise result
        tracks.append(result)
    return tracks


def _plan_jobs(
    files: Sequence[Path], scales: Sequence[float] | None, backend: TrackerBackend
) -> list[TrackingJob | SignPerceptionError]:
    directory = get_cache_directory() / f"tracks-{TRACKER_VERSION}"
    with suppress(OSError):
        create_private_directories(directory)
        for path in directory.parent.glob("tracks-*"):  # Release 0.3.0 left its tracks readable.
            path.chmod(PRIVATE_DIRECTORY_MODE)
    if backend.rotation != KEYPOINT_BACKEND.rotation:
        directory /= f"rotation-{backend.rotation}"
    if backend.detector:
        names = (DETECTOR_NETWORK_FILE, DETECTOR_DESCRIPTION_FILE)
        directory /= "-".join(compute_content_hash(Path(backend.detector, n))[:8] for n in names)
    progress = tqdm(files, "reading", delay=1, leave=False, disable=None)
    return [
        _plan_job(directory, file, scale)
        for file, scale in zip(progress, scales or [1.0] * len(files), strict=True)
    ]


def _plan_job(directory: Path, recording: Path, scale: float) -> TrackingJob | SignPerceptionError:
    if recording.suffix.lower() == TRACK_SUFFIX:
        return TrackingJob(recording, scale, recording)
    try:
        content_hash = compute_content_hash(recording)
    except SignPerceptionError as error:
        return error
    path = directory / (content_hash + (f"-{scale:.3f}" if scale != 1 else "") + TRACK_SUFFIX)
    # An unreferenced file may belong to another copy of the recording, so it expires by age.
    if cache_expiry.has_references(content_hash) or not path.exists():
        cache_expiry.add_reference(content_hash, recording)
    return TrackingJob(recording, scale, path)


def _run_jobs(
    jobs: Sequence[TrackingJob | SignPerceptionError], backend: TrackerBackend
) -> Iterator[TrackResult]:
    missing_jobs = {
        job.track_path: job
        for job in jobs
        if isinstance(job, TrackingJob)
        and job.track_path != job.recording
        and not job.track_path.exists()
    }
    uncached_results = _fill_cache(list(missing_jobs.values()), backend)
    for job in jobs:
        if not isinstance(job, TrackingJob):
            yield job
            continue
        result = uncached_results.get(job.track_path) or _read_track(job, backend)
        try:
            if isinstance(result, Track):
                _check_track(job.recording, result)
        except SignPerceptionError as error:
            result = error
        yield result


def _check_track(recording: Path, track: Track) -> None:
    if not (np.isfinite(track.stamps_s).all() and (track.tables[:, 0, 3] == LAYOUT_VERSION).all()):
        raise SignPerceptionError(
            f"{recording}: damaged, or its keypoints are not in layout version {LAYOUT_VERSION}"
        )
    check_take_duration(recording, track.duration_s)


def _fill_cache(jobs: Sequence[TrackingJob], backend: TrackerBackend) -> dict[Path, TrackResult]:
    """Cache each track as it completes. Return the errors and the tracks that were not cached."""
    results: Iterable[TrackResult]
    if len(jobs) <= MAX_SERIAL_JOB_COUNT:
        results = (_try_extraction(job.recording, job.scale, backend) for job in jobs)
    else:
        from joblib import Parallel, delayed

        backend.load_tracker()  # Download or refuse the networks once, not in every worker.
        extract = delayed(_try_extraction)
        calls = (extract(job.recording.absolute(), job.scale, backend) for job in jobs)
        results = Parallel(n_jobs=-1, return_as="generator", batch_size=1)(calls)
    uncached_results: dict[Path, TrackResult] = {}
    write_error = None
    progress = tqdm(results, "tracking", len(jobs), unit="take", delay=1, disable=None)
    for result, job in zip(progress, jobs, strict=True):
        try:
            if isinstance(result, Track):
                result.write_file(job.track_path, durable=False)
                continue
        except OSError as error:
            write_error = error
        uncached_results[job.track_path] = result
    if write_error:
        logging.warning("warning: cannot write the cache, so tracks are not kept: %s", write_error)
    return uncached_results


def _read_track(job: TrackingJob, backend: TrackerBackend) -> TrackResult:
    try:
        return Track.read_file(job.track_path)
    except SignPerceptionError as error:
        if job.track_path == job.recording:
            return error
    result = _try_extraction(job.recording, job.scale, backend)  # The cache file is damaged.
    if isinstance(result, Track):
        with suppress(OSError):
            result.write_file(job.track_path, durable=False)
    return result


def _try_extraction(recording: Path, scale: float, backend: TrackerBackend) -> TrackResult:
    try:
        return extract_track(recording, backend, scale)
    except SignPerceptionError as error:
        is_named = recording.name in str(error)
        return error if is_named else SignPerceptionError(f"{recording}: {error}")
