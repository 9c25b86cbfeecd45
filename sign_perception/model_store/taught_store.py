"""The taught takes of one model directory: listing, adding and removing them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import normalize_label
from sign_perception.features.segment import Segment
from sign_perception.model_store.taught_cache import (
    CACHE_FILE,
    compute_fingerprint,
    read_cache,
    write_cache,
)
from sign_perception.model_store.taught_examples import TaughtExample, list_example_files

MAX_TAUGHT_EXAMPLES = 5000
MIN_UNCACHED_EXAMPLES = 50
"""Encoding fewer takes than this is quick, so the cache is not written for them."""


class WordEncoder(Protocol):
    """Derives what the scorer of taught words needs from one take."""

    @property
    def cache_key(self) -> str:
        """A text that changes whenever the features of a segment would."""

    def encode_segment(self, segment: Segment) -> dict[str, FloatArray]:
        """Return arrays whose shapes are the same for every segment."""


class TaughtExampleStore:
    """The files under `directory`, which need not exist yet. They are the only state.

    With `load_encoder`, the examples of words come with their features.
    """

    def __init__(
        self, directory: Path, load_encoder: Callable[[], WordEncoder] | None = None
    ) -> None:
        self.directory, self._load_encoder = directory, load_encoder
        self._encoder_key, self._examples = read_cache(directory)
        self._cached_fingerprints = set(self._examples)

    def read_examples(self) -> list[TaughtExample]:
        """Return the examples that are on disk now. An unchanged file is not read again."""
        previous, self._examples = self._examples, {}
        for path in list_example_files(self.directory):
            fingerprint = compute_fingerprint(path)
            example = previous.get(fingerprint) or TaughtExample.read_file(path)
            self._examples[fingerprint] = example if example.path else replace(example, path=path)
        self._encode_words()
        encoded = {key for key, example in self._examples.items() if example.features}
        cached = self._cached_fingerprints
        is_stale = cached - encoded if cached else (self.directory / CACHE_FILE).exists()
        if is_stale or len(encoded - cached) >= MIN_UNCACHED_EXAMPLES:
            write_cache(self.directory, self._encoder_key, self._examples)
            self._cached_fingerprints = encoded
        return list(self._examples.values())

    def remove_examples(self, examples: Iterable[TaughtExample]) -> None:
        """Delete the files of `examples`, which `read_examples` returned, and their cached data."""
        for path in (example.path for example in examples if example.path):
            path.unlink(missing_ok=True)
            with suppress(OSError):  # The label has other takes.
                path.parent.rmdir()
        self.read_examples()

    def select_label(self, label: str) -> list[TaughtExample]:
        """Return the examples of `label`, or raise `SignPerceptionError` if there are none."""
        label = normalize_label(label)
        examples = [example for example in self.read_examples() if example.label == label]
        if not examples:
            raise SignPerceptionError(f"{label[:100]!r} is not a taught label in {self.directory}")
        return examples

    def require_capacity(self, added_count: int) -> None:
        """Raise `SignPerceptionError` if `added_count` more takes would exceed the limit."""
        require_take_count(self.directory, len(list_example_files(self.directory)) + added_count)

    def _encode_words(self) -> None:
        segments = {
            fingerprint: example.sign
            for fingerprint, example in self._examples.items()
            if isinstance(example.sign, Segment)
        }
        if not (segments and self._load_encoder):
            return
        encoder = self._load_encoder()
        is_outdated = encoder.cache_key != self._encoder_key
        if is_outdated:
            self._encoder_key, self._cached_fingerprints = encoder.cache_key, set()
        for fingerprint, segment in segments.items():
            example = self._examples[fingerprint]
            if is_outdated or not example.features:
                features = encoder.encode_segment(segment)
                self._examples[fingerprint] = replace(example, features=features)


def require_take_count(source: Path, take_count: int) -> None:
    """Raise `SignPerceptionError` if `take_count` taught takes are too many."""
    if take_count > MAX_TAUGHT_EXAMPLES:
        raise SignPerceptionError(
            f"{source}: {take_count} takes are over the limit of {MAX_TAUGHT_EXAMPLES} taught "
            "takes: remove some with `sign-perception taught forget`, or train a model"
        )


def count_takes(examples: Iterable[TaughtExample]) -> dict[str, int]:
    """Return the number of takes of each label, in alphabetical order."""
    return dict(sorted(Counter(example.label for example in examples).items()))


def get_next_revision(examples: Iterable[TaughtExample]) -> int:
    """Return the revision for takes that are added to `examples`. A robot's clock may be unset."""
    return 1 + max((example.revision for example in examples), default=0)


def select_latest_revision(examples: Sequence[TaughtExample]) -> list[TaughtExample]:
    """Return the examples that the last operation added, or else the newest file without one."""
    if not examples:
        raise SignPerceptionError("there is no taught take to undo")
    if revision := max(example.revision for example in examples):
        return [example for example in examples if example.revision == revision]
    return [max(examples, key=lambda example: example.path.stat().st_mtime if example.path else 0)]
