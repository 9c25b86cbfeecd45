"""Recognise signs and spelling in videos, photos, bags, a webcam or the simulated signer."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from sign_perception.cli.options import ErrorCounter, add_setting_options, get_setting_values
from sign_perception.cli.parallel import map_in_processes, prefetch_items
from sign_perception.core import settings
from sign_perception.core.arrays import Image
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.event import Event
from sign_perception.core.files import expand_path
from sign_perception.core.track import TRACK_SUFFIX, Track
from sign_perception.drawing.annotated_output import AnnotatedOutput, ImageWriter
from sign_perception.drawing.video_writer import VideoWriter
from sign_perception.pipeline.pipeline import Pipeline
from sign_perception.sources.frames import Source
from sign_perception.sources.photo import PHOTO_SUFFIXES, is_photo
from sign_perception.sources.selection import is_bag, is_webcam, open_source

Item = TypeVar("Item")
Outcome = Event | SignPerceptionError

PIPELINE_SETTINGS = (*settings.RECOGNIZER, *settings.TRACKER_BACKEND)
MIN_PROGRESS_SOURCE_COUNT = 5
MIN_PROGRESS_FRAME_COUNT = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=settings.SOURCE.description)
    parser.add_argument("--json", action="store_true", help="Print each event as JSON.")
    parser.add_argument(
        "--annotated",
        type=expand_path,
        metavar="FILE",
        help="Write the annotated frames to this new video, or one photo to this new image.",
    )
    add_setting_options(parser, (*PIPELINE_SETTINGS, settings.BAG_TOPIC))


def run_command(args: argparse.Namespace) -> int:
    """Print the events of each source in order. An error in one source does not stop the others."""
    report_error = ErrorCounter()
    with ExitStack() as stack:
        output = None
        if args.annotated:
            output = stack.enter_context(closing(_open_output(args.annotated, args.sources)))
        pipeline = Pipeline(**get_setting_values(args, PIPELINE_SETTINGS))
        worker_count = 1 if output else _count_workers(args.sources)
        reader = SourceReader(pipeline, args.bag_topic, args.language, output, worker_count == 1)
        results: Iterable[Iterable[Outcome]] = map(reader.recognize_source, args.sources)
        if worker_count > 1:
            jobs = map_in_processes(reader.list_outcomes, args.sources, worker_count)
            results = stack.enter_context(closing(jobs))
        for outcomes in _show_progress(
            results, "sources", len(args.sources), MIN_PROGRESS_SOURCE_COUNT
        ):
            for outcome in outcomes:
                if isinstance(outcome, Event):
                    tqdm.write(outcome.to_json() if args.json else _format_event(outcome))
                    sys.stdout.flush()
                else:
                    report_error(outcome)
    return report_error.exit_status


@dataclass(frozen=True)
class SourceReader:
    """Runs `pipeline` over whole sources, so that the events do not depend on the core count.

    In the main process it shows progress and decodes on a second core. A worker does neither.
    """

    pipeline: Pipeline
    bag_topic: str
    language: str
    output: AnnotatedOutput | None
    is_main_process: bool

    def recognize_source(self, name: str) -> Iterator[Outcome]:
        """Yield the events of the source `name`, and then its error if it has one."""
        try:
            for event in self._read_events(name):
                yield replace(event, source=name)
        except (SignPerceptionError, OSError) as error:
            self.pipeline.flush()  # The events of a partial sign are discarded.
            has_name = str(expand_path(name)) in str(error) or f"{name}: " in str(error)
            yield SignPerceptionError(str(error) if has_name else f"{name}: {error}")

    def list_outcomes(self, name: str) -> list[Outcome]:
        return list(self.recognize_source(name))

    def _read_events(self, name: str) -> Iterable[Event]:
        if track := _read_keypoint_take(expand_path(name)):
            return self.pipeline.recognizer.recognize_track(track)
        source = open_source(name, self.bag_topic, self.language)
        if source.count == 1 and is_photo(Path(name)):
            return self._recognize_photo(next(source.frames).rgb)
        return self._recognize_frames(source)

    def _recognize_photo(self, rgb: Image) -> list[Event]:
        if not self.pipeline.recognizer.speller:
            raise SignPerceptionError("a photo shows a letter, but only words are read")
        events = self.pipeline.recognize_photo(rgb)
        if self.output:
            self.output.add_frame(rgb, self.pipeline.seen, 0.0, [])
            self.output.end_stream(events)
        return events

    def _recognize_frames(self, source: Source) -> Iterator[Event]:
        frames = source.frames
        if self.is_main_process and not source.live:
            frames = prefetch_items(frames)
        frame_count = source.count if self.is_main_process else 0
        with closing(frames):
            for rgb, stamp_s in _show_progress(
                frames, source.name, frame_count, MIN_PROGRESS_FRAME_COUNT
            ):
                events = self.pipeline.feed(rgb, stamp_s)
                if self.output:
                    self.output.add_frame(rgb, self.pipeline.seen, stamp_s, events)
                yield from events
        events = self.pipeline.flush()
        if self.output:
            self.output.end_stream(events)
        yield from events


def _open_output(path: Path, names: list[str]) -> AnnotatedOutput:
    if path.suffix.lower() not in PHOTO_SUFFIXES:
        return AnnotatedOutput(VideoWriter(path))
    if len(names) > 1 or not is_photo(Path(names[0])):
        raise SignPerceptionError(
            f"{path}: an image holds one photo: name a video, such as out.mp4"
        )
    return AnnotatedOutput(ImageWriter(path))


def _count_workers(names: list[str]) -> int:
    if len(names) == 1 or any(map(is_webcam, names)):
        return 1
    from joblib import cpu_count  # Slow to import. It knows a container's CPU quota.

    return int(min(cpu_count(), len(names)))


def _read_keypoint_take(path: Path) -> Track | None:
    """Return the track of a keypoint file or of a bag without images, and otherwise None."""
    if path.suffix.lower() == TRACK_SUFFIX:
        return Track.read_file(path)
    if not (path.exists() and (path.is_dir() or is_bag(path))):
        return None
    from sign_perception.sources.bag_keypoints import read_stored_track  # Slow to import.

    return read_stored_track(path, prefer_images=True)


def _show_progress(
    items: Iterable[Item], name: str, count: int | None, min_count: int
) -> Iterable[Item]:
    """Add a progress bar if standard error is a terminal, unless `count` is below `min_count`."""
    if count is not None and count < min_count:
        return items
    return tqdm(items, name, count, leave=False, disable=None)


def _format_event(event: Event) -> str:
    if event.kind == "rejected":
        candidate = f"{event.alternatives[0][0]}?" if event.alternatives else "no raised hand"
        text = f"(rejected: {candidate})"
    else:
        text = event.word or f"(letter: {event.text})"
    return f"{event.source}\t{event.start:.2f}-{event.end:.2f} s\t{event.confidence:.2f}\t{text}"
