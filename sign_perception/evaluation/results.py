"""The events that the recognizer gives for each take of a dataset."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from joblib import Parallel, cpu_count, delayed

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.event import Event
from sign_perception.core.labels import NO_SIGN
from sign_perception.datasets.content_hash import compute_content_hash
from sign_perception.datasets.take_crops import iterate_observations_with_crops
from sign_perception.datasets.takes import Take
from sign_perception.datasets.track_cache import track_takes
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.pipeline.tracker_backend import TrackerBackend
from sign_perception.recognition.recognizer import Recognizer

MIN_TAKES_PER_WORKER = 100
"""Starting a worker process costs about as much as recognising this many takes."""
MAX_BATCH_SIZE = 500


@dataclass(frozen=True)
class TakeResult:
    """The `events` of a take, in the form that is scored.

    A letter of a letter take counts as a published word, and a synonym of the label is replaced
    by the label. `is_active` is whether the label, or a synonym, is in the active vocabulary.
    """

    take: Take
    content_hash: str
    is_letter: bool
    is_active: bool
    events: Sequence[Event]

    @property
    def words(self) -> list[str]:
        return [event.word for event in self.events if event.word]

    @property
    def is_correct(self) -> bool:
        return self.words == ([] if self.take.label == NO_SIGN else [self.take.label])


Outcome = TakeResult | SignPerceptionError


def recognize_takes(
    recognizer: Recognizer,
    recognizer_settings: Mapping[str, Any],
    takes: Sequence[Take],
    backend: TrackerBackend,
) -> Iterator[Outcome]:
    """Yield a result or an error for each of `takes`, whose videos are already in the track cache.

    Many takes are divided among processes, which load `recognizer_settings`. Each take is a
    stream of its own, so the results do not depend on the number of processes.
    """
    worker_count = min(cpu_count(), len(takes) // MIN_TAKES_PER_WORKER)
    if worker_count < 2:
        yield from _recognize_batch(recognizer, takes, backend)
        return
    batch_count = worker_count * (1 + len(takes) // (worker_count * MAX_BATCH_SIZE))
    bounds = [len(takes) * index // batch_count for index in range(batch_count + 1)]
    jobs = (
        delayed(_recognize_batch_in_worker)(recognizer_settings, takes[start:end], backend)
        for start, end in pairwise(bounds)
    )
    for outcomes in Parallel(worker_count, return_as="generator", batch_size=1)(jobs):
        yield from outcomes


def _recognize_batch_in_worker(
    recognizer_settings: Mapping[str, Any], takes: Sequence[Take], backend: TrackerBackend
) -> list[Outcome]:
    return list(_recognize_batch(load_recognizer(**recognizer_settings), takes, backend))


def _recognize_batch(
    recognizer: Recognizer, takes: Sequence[Take], backend: TrackerBackend
) -> Iterator[Outcome]:
    models, errors = recognizer.models, list[SignPerceptionError]()
    letters, words = set(models.active_letters), set(models.active_words)
    for take, track in track_takes(takes, errors.append, backend, cleans_cache=False):
        frames = iterate_observations_with_crops(take.path, track) if models.needs_crops else None
        try:
            events = recognizer.recognize_track(track, frames)
            content_hash = compute_content_hash(take.path)
        except SignPerceptionError as error:
            errors.append(error)
            recognizer.flush_stream()
            continue
        if is_letter := take.is_letter(letters):
            events, is_active = _promote_letters(events), take.label in letters
        else:
            synonyms = models.get_synonyms(take.label)
            events = [_replace_synonyms(event, synonyms, take.label) for event in events]
            is_active = not words.isdisjoint([take.label, *synonyms])
        yield TakeResult(take, content_hash, is_letter, is_active, events)
    yield from errors


def _promote_letters(events: Sequence[Event]) -> list[Event]:
    """Make `sign_letters` count as `sign_text` does for a word."""
    return [
        replace(event, kind="spelled") if event.kind == "letter" else event
        for event in events
        if event.kind != "spelled"
    ]


def _replace_synonyms(event: Event, synonyms: Collection[str], label: str) -> Event:
    if event.kind not in ("sign", "rejected") or not synonyms:
        return event
    return replace(
        event,
        text=label if event.text in synonyms else event.text,
        alternatives=[
            (label if word in synonyms else word, confidence)
            for word, confidence in event.alternatives
        ],
    )
