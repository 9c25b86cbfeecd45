"""One taught take and its file, which holds keypoints and nothing that depends on a model."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_data_path

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path, require_new_path, sanitize_file_name
from sign_perception.core.formats import write_description
from sign_perception.core.topology import HAND_POINTS
from sign_perception.core.track import TRACK_SUFFIX, Track, open_keypoint_file
from sign_perception.features.letter_take import LetterTake, extract_letter_take
from sign_perception.features.posture import ELBOW
from sign_perception.features.segment import Segment
from sign_perception.features.segmenter import segment_track, select_main_segment
from sign_perception.model_store.directories import (
    CHANNELS_FILE,
    DRAWINGS_NETWORK_FILE,
    TAUGHT_FILE,
    read_model_language,
    require_model_language,
)

TAKES_DIRECTORY_NAME = "takes"


@dataclass(frozen=True, eq=False)
class TaughtExample:
    """One take of a word, of a letter, or of a movement that is no sign."""

    label: str
    sign: Segment | LetterTake
    signer: str = ""
    origin: str = ""
    """The content hash of the recording. It is empty for a take that was taught live."""
    dataset_id: str = ""
    """Identifies the dataset that the take was taught from."""
    revision: int = 0
    """The number of the operation that added the take. It is 0 in files that do not store it."""
    path: Path | None = None
    """The file, once the example has been read from a directory."""
    features: dict[str, FloatArray] | None = None
    """What the word scorer derives from `sign`, if that is already computed."""

    @classmethod
    def read_file(cls, path: Path) -> TaughtExample:
        with open_keypoint_file(path) as stored:
            label, signer, origin = (str(stored[key]) for key in ("label", "signer", "origin"))
            dataset_id, revision = str(stored.get("dataset_id", "")), int(stored.get("revision", 0))
            return cls(label, _read_sign(stored), signer, origin, dataset_id, revision, path)

    def compute_path(self, directory: Path, track: Track) -> Path:
        """Return the file in `directory` for this label and `track`."""
        directory_name = sanitize_file_name(self.label)
        if directory_name.replace("_", " ") != self.label:  # Other labels could give this name.
            directory_name += "-" + hashlib.sha256(self.label.encode()).hexdigest()[:8]
        name = hashlib.sha256(self.label.encode() + track.tables.tobytes()).hexdigest()[:16]
        return directory / TAKES_DIRECTORY_NAME / directory_name / f"{name}{TRACK_SUFFIX}"

    def save_file(self, directory: Path, track: Track) -> None:
        """Save the example with its whole `track`, which a later release can segment again."""
        arrays: dict[str, Any]
        if isinstance(self.sign, Segment):
            arrays = {"times_s": self.sign.times_s, "limbs": self.sign.limbs.astype(np.float32)}
        else:
            arrays = {"hands": self.sign.hands, "moves": np.array(self.sign.moves)}
        track.write_file(self.compute_path(directory, track), **self.metadata, **arrays)

    @property
    def metadata(self) -> dict[str, Any]:
        """The scalar fields that are stored."""
        keys = ("label", "signer", "origin", "dataset_id", "revision")
        return {key: getattr(self, key) for key in keys}


def _read_sign(stored: Any) -> Segment | LetterTake:
    if "hands" in stored:
        hands = stored["hands"].astype(np.float32).reshape(-1, HAND_POINTS, 2)
        if not np.isfinite(hands).any():
            raise ValueError("no hand")
        return LetterTake(hands, bool(stored["moves"]))
    times_s = stored["times_s"].astype(float).ravel()
    limbs = stored["limbs"].astype(np.float32).reshape(len(times_s), 2, ELBOW + 1, 2)
    segment = Segment(0, 0, times_s, limbs)
    segment.sample_limbs(2)  # A damaged segment fails here instead of during recognition.
    return segment


def extract_word(track: Track, *, impute_hands: bool = True) -> Segment:
    """Return the sign in the take of one word, or raise an error that names the take's fault."""
    if track.is_photo:
        raise SignPerceptionError("a word needs a video, and this is one frame")
    segment = select_main_segment(segment_track(track, impute_hands=impute_hands))
    if segment is None:
        raise SignPerceptionError(
            "no sign is seen: it needs a raised hand that moves, a face and shoulders"
        )
    if segment.overlong:
        raise SignPerceptionError("the hands move for too long to be one sign")
    return segment


def extract_letter(track: Track, is_dynamic: bool | None) -> LetterTake:
    """Return the letter in a take. With `is_dynamic` None, its motion is detected."""
    if (take := extract_letter_take(track, is_dynamic)) is None:
        raise SignPerceptionError("no letter is seen: it needs a raised hand")
    return take


def list_example_files(directory: Path) -> list[Path]:
    paths = (directory / TAKES_DIRECTORY_NAME).glob(f"*/[!.]*{TRACK_SUFFIX}")
    return sorted(paths, key=lambda path: path.parts)


def check_taught_directory(directory: Path, language: str) -> None:
    """Raise an error unless `directory` is new, or is a model that takes of `language` can join."""
    if read_model_language(directory) is None:
        require_new_path(directory)
        return
    require_model_language(directory, language)
    if (directory / CHANNELS_FILE).exists() or (directory / DRAWINGS_NETWORK_FILE).exists():
        raise SignPerceptionError(f"{directory} is a paper's model, which taught signs cannot join")


def create_taught_directory(directory: Path, language: str, *, alone: bool | None = None) -> None:
    """Write `taught.json`. With `alone` None, an existing file is left unchanged."""
    check_taught_directory(directory, language)
    if alone is not None or not (directory / TAUGHT_FILE).exists():
        write_description(directory / TAUGHT_FILE, language=language, alone=bool(alone))


def get_default_taught_directory(language: str) -> Path:
    """Return the directory of the taught signs of a recognizer that has no `model`."""
    return _get_taught_root() / sanitize_file_name(language)


def get_taught_directory(language: str, model: str | Path | None) -> Path:
    """Return the directory that taught signs are loaded from and saved to."""
    return expand_path(model) if model else get_default_taught_directory(language)


def list_taught_languages() -> list[str]:
    """Return the languages that have a default taught directory."""
    return sorted(path.parent.name for path in _get_taught_root().glob(f"*/{TAUGHT_FILE}"))


def _get_taught_root() -> Path:
    return user_data_path("sign_perception") / "taught"
