"""Which recordings of the public sets train, calibrate and test `models/ase`."""

from pathlib import Path

from sign_perception.datasets.layout import INDEX_FILE_NAME
from sign_perception.datasets.tables import read_table
from sign_perception.datasets.takes import read_array_index

SPLITS = ("train", "val")
WORD_VIDEO_SETS = ("asl_words_video", "asl_other_words_video")
WEBCAM_SETS = ("asl_learners_keypoints", "asl_popsign_keypoints")
GESTURES_LIKE_SIGNS = {"greeting", "come", "stop"}


def list_val_signers(data: Path) -> set[str]:
    """Return the signers whose split is `val` in the sets of words and gestures."""
    names = ("asl_words_hands", "robot_gestures_video", *WEBCAM_SETS)
    tables = (read_table(data / name / INDEX_FILE_NAME, ("split",)) for name in names)
    return {row["signer"] for table in tables for row in table.values() if row["split"] == "val"}


def list_foreign_words(data: Path, split: str) -> list[str]:
    """Return the half of the Indian words that is for calibration ("val") or for "test"."""
    words = sorted({row["label"] for row in read_array_index(data / "isl_words_keypoints")})
    return words[split == "test" :: 2]


def list_negative_videos(data: Path, kind: str, split: str) -> list[Path]:
    """Return the videos of `kind` "talking" or "asl_sentence" in `split`.

    The sentences are by one signer and are never trained on: half are "val" and half "test".
    """
    directory = data / "negatives_video"
    rows = [
        row
        for row in read_table(directory / INDEX_FILE_NAME, ("path",)).values()
        if row["kind"] == kind
    ]
    if kind == "asl_sentence":
        return [directory / row["path"] for row in rows[split == "test" :: 2]]
    return [directory / row["path"] for row in rows if row["split"] == split]
