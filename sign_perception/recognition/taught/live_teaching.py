"""Changes to the taught signs of a running recognizer."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sign_perception.core.config.recognition import RecognitionConfig
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.event import Event, make_event
from sign_perception.core.labels import is_single_letter
from sign_perception.core.track import Track
from sign_perception.features.segment import Segment
from sign_perception.model_store.taught_examples import (
    TaughtExample,
    check_taught_directory,
    create_taught_directory,
)
from sign_perception.model_store.taught_store import get_next_revision, select_latest_revision
from sign_perception.recognition.model_set import ModelSet
from sign_perception.recognition.taught.conflicts import find_conflict, list_similarity_warnings
from sign_perception.recognition.taught.teaching_session import Deadline, TeachingSession

log = logging.getLogger(__name__)


class LiveTeaching:
    """Adds and removes takes in the store of `models`, and then rebuilds its scorers."""

    def __init__(self, models: ModelSet, config: RecognitionConfig, *, is_enabled: bool) -> None:
        self._models, self._store = models, models.store
        self._config, self._is_enabled = config, is_enabled

    def create_session(self, label: str, deadline: Deadline) -> TeachingSession:
        """Return a session that captures `label`, or raise an error if it could not be saved."""
        self._require_enabled()
        check_taught_directory(self._store.directory, self._models.language)
        self._store.require_capacity(1)
        is_dynamic, mode = self._models.is_dynamic_letter(label), self._models.mode
        if mode == "digits":
            if not (is_letter := label.isdecimal()):
                raise SignPerceptionError(f'"{label}" is not a digit, but mode is digits')
        else:
            is_letter = mode != "words" and (is_dynamic is not None or is_single_letter(label))
        if mode == "letters" and not is_letter:
            raise SignPerceptionError(f'"{label}" is a word, but mode is letters')
        return TeachingSession(
            label, deadline, self._config.teaching, is_letter=is_letter, is_dynamic=is_dynamic
        )

    def add_example(self, example: TaughtExample, track: Track) -> Event:
        """Save `example` and return its `taught` event, or else return a `conflict` rejection."""
        models, label = self._models, example.label
        start_s, end_s = track.stamps_s[[0, -1]].round(3).tolist()
        if ranking := find_conflict(models, example, track, self._config):
            log.warning('"%s" was not taught: the take is the sign "%s"', label, ranking[0][0])
            return make_event("sign", ranking, start_s, end_s, reason="conflict")
        with self._update_models(f'"{label}" was not taught'):
            create_taught_directory(self._store.directory, models.language)
            revision = get_next_revision(self._store.read_examples())
            replace(example, revision=revision).save_file(self._store.directory, track)
        if models.vocabulary is not None and isinstance(example.sign, Segment):
            models.restore_active(models.mode, [*models.vocabulary, label])
        for warning in list_similarity_warnings(models, {label}):
            log.warning("%s", warning)
        return Event(kind="taught", text=label, confidence=1.0, start=start_s, end=end_s)

    def undo_example(self) -> str:
        """Remove the last take that was taught live, and return its label."""
        self._require_enabled()
        with self._update_models("nothing was undone"):
            examples = [example for example in self._store.read_examples() if not example.origin]
            self._store.remove_examples(latest := select_latest_revision(examples))
        return latest[0].label

    def forget_label(self, label: str) -> int:
        """Remove all takes of `label`, and return their number."""
        self._require_enabled()
        with self._update_models("the label was not removed"):
            self._store.remove_examples(examples := self._store.select_label(label))
        return len(examples)

    def _require_enabled(self) -> None:
        if not self._is_enabled:
            raise SignPerceptionError("teaching is false, so the taught signs cannot be changed")

    @contextmanager
    def _update_models(self, failure: str) -> Iterator[None]:
        """Load the store's examples after the block. `failure` introduces a file system error."""
        try:
            yield
            self._models.set_examples(self._store.read_examples())
        except OSError as error:
            raise SignPerceptionError(
                f"{failure}: cannot write to {self._store.directory}: {error.strerror}"
            ) from error
