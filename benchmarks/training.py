"""`train` and `teach` on the same takes of 25 Indian words, tested on one take group of each."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import DATA, import_dataset
from benchmarks.accuracy import format_scores, recognize_takes
from sign_perception.datasets.takes import Take, add_takes, read_takes
from sign_perception.evaluation.metrics import compute_text_rate
from sign_perception.pipeline.loader import load_recognizer

COMMANDS = ("teach", "train", "train --from-scratch")


def write_dataset(takes: Sequence[Take], directory: Path) -> Path:
    """Write an index in `directory` that refers to the files of `takes`."""
    rows = [take.columns | {"path": os.path.relpath(take.path, directory)} for take in takes]
    add_takes(directory, rows)
    return directory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="use the other 25 words")
    parser.add_argument("--command", action="append", help="a command with its options")
    args = parser.parse_args()
    takes = read_takes(import_dataset("isl_words_keypoints"))
    words = sorted({take.label for take in takes})[args.test :: 2]
    test_groups = {take.label: take.columns["take_group"] for take in takes}.values()
    known = [take for take in takes if take.label in words]
    tests = [take for take in known if take.columns["take_group"] in test_groups]
    unknown = [take for take in takes if take.label not in words]
    gestures = [
        take
        for take in read_takes(DATA / "robot_gestures_video")
        if take.columns["distance_m"] == "1" and (take.split == "test") == args.test
    ]
    with tempfile.TemporaryDirectory() as directory:
        train = [take for take in known if take not in tests]
        dataset = write_dataset(train, Path(directory, "dataset"))
        for index, command in enumerate(args.command or COMMANDS):
            model = f"{directory}/{index}"
            arguments = [*command.split(), "--language", "ins", "--out", model, str(dataset)]
            subprocess.run([sys.executable, "-m", "sign_perception", *arguments], check=False)
            recognizer = load_recognizer(model=model)
            print(f"{command}: {format_scores(recognize_takes(recognizer, tests))}")
            for name, others in (("other words", unknown), ("gestures", gestures)):
                print(
                    f"  text from {name} {compute_text_rate(recognize_takes(recognizer, others))}"
                )


if __name__ == "__main__":
    main()
