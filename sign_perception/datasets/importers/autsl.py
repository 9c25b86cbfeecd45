"""The AUTSL dataset (Sincan and Keles, 2020): colour videos and label files in any subdirectory."""

import re
from collections.abc import Iterator
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import parse_label
from sign_perception.datasets.csv_records import read_csv_text
from sign_perception.datasets.importers.copying import make_copied_take
from sign_perception.datasets.importers.staging import ImportResult
from sign_perception.datasets.tables import read_table

VIDEO_GLOB = "signer*_sample*_color.mp4"
LABEL_LINE_PATTERN = re.compile(r"\W*(signer\d+_sample\d+)\b[\s\",;]*(\d*)")
SPLITS = ("train", "val", "test")


def is_autsl(directory: Path) -> bool:
    return any(directory.rglob(VIDEO_GLOB))


def read_autsl_takes(directory: Path, source_root: Path) -> Iterator[ImportResult]:
    """Yield each video, labelled with its Turkish name, or without a sign list its class id."""
    samples, class_names = {}, dict[str, str]()
    for path in sorted(directory.rglob("[!.]*.csv")):
        if path.name.lower().startswith("signlist"):
            rows = read_table(path, ("classid", "tr")).values()
            class_names |= {row["classid"]: row["tr"] for row in rows}
            continue
        for line_number, line in enumerate(read_csv_text(path).splitlines(), 1):
            if match := LABEL_LINE_PATTERN.match(line):
                if not match[2]:
                    raise SignPerceptionError(f"{path} line {line_number}: no class id")
                samples[match[1]] = match[2], _infer_split(path.relative_to(directory))
    if not samples:
        raise SignPerceptionError(f"{directory}: it has AUTSL's videos, but no label file")
    for video in sorted(directory.rglob(VIDEO_GLOB)):
        if (sample := video.name.removesuffix("_color.mp4")) not in samples:
            yield SignPerceptionError(f"{video}: no label file names it")
            continue
        class_id, split = samples[sample]
        row = {
            "label": parse_label(class_names.get(class_id, class_id).replace("_", " ")),
            "signer": sample.partition("_")[0],
            "split": _infer_split(video.parent.relative_to(directory)) or split,
            "kind": "word",
        }
        yield make_copied_take(video, row, source_root)


def _infer_split(path: Path) -> str:
    """Search every part of `path`: the val and test labels are both named ground_truth.csv."""
    names = (part.lower() for part in reversed(path.parts))
    return next((split for name in names for split in SPLITS if name.startswith(split)), "")
