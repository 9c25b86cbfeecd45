"""The parameters of a training run, and the work directory from which the run can be resumed."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import require_new_path, write_atomically
from sign_perception.datasets.takes import Take

WORK_DIRECTORY_NAME = "resume"


class ModelPart(NamedTuple):
    """One network family of a model directory, ready to be trained."""

    kind: str
    """One of "words", "letters" and "detector"."""
    takes: Sequence[Take]
    """The takes that it learns from, each in the split `train` or `val`."""
    train: Callable[[Path], str]
    """Writes the part's files into a directory, and returns a line for the model card."""


@dataclass(frozen=True)
class TrainingPlan:
    language: str
    output_directory: Path
    seed: int = 0
    steps: int = 0
    """The number of training steps. 0 derives it from the size of the dataset."""
    from_scratch: bool = False
    options: dict[str, str] = field(default_factory=dict)
    """The options that must be equal when the run is resumed."""

    @property
    def work_directory(self) -> Path:
        """The directory that holds checkpoints, and the model until it is complete."""
        return self.output_directory / WORK_DIRECTORY_NAME

    def check_output_directory(self) -> None:
        """Raise unless `output_directory` is new, is empty or holds an unfinished run."""
        if not self.work_directory.is_dir():
            require_new_path(self.output_directory)

    def begin_run(self, takes: Sequence[tuple[Take, str]]) -> None:
        """Record `options` and the (take, content hash) pairs, or check them when resuming."""
        rows = [(take.label, take.split, content_hash) for take, content_hash in takes]
        requested = self.options | {"takes": hashlib.sha256(repr(rows).encode()).hexdigest()}
        path = self.work_directory / "run.json"
        if not path.exists():
            with write_atomically(path) as file:
                file.write(json.dumps(requested).encode())
            return
        stored = json.loads(path.read_bytes())
        if changed := [name for name, value in stored.items() if requested.get(name) != value]:
            raise SignPerceptionError(
                f"{self.output_directory} holds an unfinished run with other "
                f"{' and '.join(changed)}: repeat that command to resume it, "
                "or choose another directory"
            )
