"""The measurements behind docs/results/. Run each as `python -m benchmarks.NAME`."""

import subprocess
import sys
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def import_dataset(name: str) -> Path:
    """Import the keypoint arrays `name` into out/ once, and return the dataset's directory."""
    if not (directory := Path("out", name)).exists():
        arguments = ["dataset", "import", str(DATA / name), "--out", str(directory)]
        subprocess.run([sys.executable, "-m", "sign_perception", *arguments], check=True)
    return directory
