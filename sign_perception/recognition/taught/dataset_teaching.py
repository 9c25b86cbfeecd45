"""Teaching from a dataset, which replaces what an earlier version of that dataset taught."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sign_perception.core.config.recognition import RecognitionConfig
from sign_perception.core.labels import NO_SIGN
from sign_perception.core.track import Track
from sign_perception.model_store.taught_examples import TaughtExample
from sign_perception.model_store.taught_store import get_next_revision, require_take_count
from sign_perception.recognition.model_set import ModelSet
from sign_perception.recognition.taught.conflicts import find_conflict


class Candidate(NamedTuple):
    """An example to teach, its frames, and the path of its recording."""

    example: TaughtExample
    track: Track
    source: Path


class TeachingResult(NamedTuple):
    """`conflicts` pairs each refused candidate with the label of the known sign that it is."""

    saved: list[Candidate]
    conflicts: list[tuple[Candidate, str]]
    removed: list[TaughtExample]


def teach_dataset(
    models: ModelSet,
    dataset: Path,
    candidates: Sequence[Candidate],
    config: RecognitionConfig,
    *,
    skipped_hashes: Collection[str],
    is_complete: bool,
    keep_conflicts: bool,
) -> TeachingResult:
    """Save `candidates` in the store of `models`, and remove the examples that they supersede.

    Those are the examples of any recording that the dataset lists, as a candidate or in
    `skipped_hashes`. If `is_complete`, so that no take was unreadable, they include the examples
    whose recordings were dropped from the dataset.
    """
    store, stored = models.store, models.taught_examples
    hashes = {*skipped_hashes, *(candidate.example.origin for candidate in candidates)}
    dataset_id = _resolve_dataset_id(dataset, hashes, stored)
    superseded = {
        example.path: example
        for example in stored
        if example.origin in hashes or (is_complete and example.dataset_id == dataset_id)
    }
    retained = [example for example in stored if example.path not in superseded]
    by_path = {item.example.compute_path(store.directory, item.track): item for item in candidates}
    require_take_count(store.directory, len({*by_path, *(example.path for example in retained)}))

    models.set_examples(retained)
    new_candidates = {path: item for path, item in by_path.items() if path not in superseded}
    rivals = {} if keep_conflicts else _find_rivals(models, new_candidates, candidates, config)
    conflicts = [(by_path.pop(path), rival) for path, rival in rivals.items()]
    next_revision = get_next_revision(stored)
    for path, (example, track, _) in by_path.items():
        previous = superseded.pop(path, None)
        revision = previous.revision if previous else next_revision
        replace(example, dataset_id=dataset_id, revision=revision).save_file(store.directory, track)
    store.remove_examples(superseded.values())  # Last, so that an interruption loses nothing.
    models.set_examples(store.read_examples())
    return TeachingResult(list(by_path.values()), conflicts, list(superseded.values()))


def _resolve_dataset_id(
    dataset: Path, content_hashes: Collection[str], stored: Sequence[TaughtExample]
) -> str:
    """Return the id under which `dataset` was taught before, or else a new one.

    It is the same dataset if it has the same path and shares a recording. A directory that was
    emptied and filled with other recordings is a new dataset.
    """
    prefix = hashlib.sha256(bytes(dataset.resolve())).hexdigest()[:12]
    known_ids = (
        example.dataset_id
        for example in stored
        if example.origin in content_hashes and example.dataset_id.startswith(prefix)
    )
    return next(known_ids, f"{prefix}-{uuid.uuid4().hex[:12]}")


def _find_rivals(
    models: ModelSet,
    new_candidates: dict[Path, Candidate],
    all_candidates: Sequence[Candidate],
    config: RecognitionConfig,
) -> dict[Path, str]:
    """Return the known sign that each mistaken candidate is.

    If most takes of a label are signs of the trained model, the dataset renames such a sign on
    purpose, for example as a translation. Those takes are not mistaken.
    """
    rivals = {
        path: ranking[0][0]
        for path, (example, track, _) in new_candidates.items()
        if (ranking := find_conflict(models, example, track, config))
    }
    taught_labels = {example.label for example in models.taught_examples}
    labels = {
        path: new_candidates[path].example.label
        for path, rival in rivals.items()
        if rival not in taught_labels
    }
    take_counts = Counter(candidate.example.label for candidate in all_candidates)
    renamed = {
        label
        for label, count in Counter(labels.values()).items()
        if 2 * count > take_counts[label] and label != NO_SIGN
    }
    return {path: rival for path, rival in rivals.items() if labels.get(path) not in renamed}
