"""A user's dataset as `train` and `tune` read it: tracked, and split into `train` and `val`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import NO_SIGN
from sign_perception.core.track import Track
from sign_perception.datasets.splits import (
    assign_validation_split,
    has_disjoint_signers,
    select_trainable_takes,
)
from sign_perception.datasets.takes import ErrorHandler, Take, read_takes
from sign_perception.pipeline.tracker_backend import TrackerBackend

Example = TypeVar("Example")


@dataclass(frozen=True)
class TrainingDataset:
    path: Path
    backend: TrackerBackend
    track_takes: Callable[[Sequence[Take]], Iterable[tuple[Take, Track]]]
    seed: int
    hold_out_signers: bool
    """Whether `val` consists of whole signers, or of a fraction of each label's takes."""
    on_error: ErrorHandler
    """Receives the error of a take that is skipped."""
    report: Callable[[str], None]
    """Receives a message for the user."""

    def read_takes(self) -> list[Take]:
        return select_trainable_takes(read_takes(self.path, self.on_error))

    def report_warning(self, text: str) -> None:
        self.report(f"warning: {text}")

    def split_examples(
        self, examples: Sequence[tuple[Take, Example]], *, use_labels: bool = True
    ) -> list[tuple[Take, Example]]:
        """Assign each take to `train` or `val`, and drop the labels that have no `train` take."""
        takes = [take if use_labels else replace(take, label="") for take, _ in examples]
        takes = assign_validation_split(takes, self.seed, by_signer=self.hold_out_signers)
        train_labels = {take.label for take in takes if take.split == "train"}
        if use_labels and len(train_labels - {NO_SIGN}) < 2:
            raise SignPerceptionError(f"{self.path}: training needs takes of at least two labels")
        kept_labels = train_labels | {NO_SIGN}
        for label in sorted({take.label for take in takes} - kept_labels):
            self.report_warning(f'"{label}" is left out: it has no take to train on')
        if not has_disjoint_signers(takes):
            self.report_warning(
                "no signer could be held out, so the threshold may be too low for new signers"
            )
        return [
            (take, example)
            for take, (_, example) in zip(takes, examples, strict=True)
            if take.label in kept_labels
        ]
