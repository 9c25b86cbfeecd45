"""The two papers' systems on the shared recordings, beside ours: python -m benchmarks.papers."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

OUTPUT_DIRECTORY = Path("out/papers")


def get_result_path(job: str) -> Path:
    return OUTPUT_DIRECTORY / "results" / f"{job[:80]}.json"


def read_result(job: str) -> Any:
    """Return the stored result of `job`, or None if it has not run."""
    return json.loads(path.read_bytes()) if (path := get_result_path(job)).exists() else None


def read_curve(model: Path, name: str) -> list[dict[str, float]]:
    with (model / f"{name}-curve.csv").open() as file:
        return [{key: float(text) for key, text in row.items()} for row in csv.DictReader(file)]


def run_cli(*arguments: object) -> str:
    """Return the command's output. Status 1 is ignored: it means that a take was unusable."""
    command = [sys.executable, "-m", "sign_perception", *map(str, arguments)]
    return subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True).stdout


def train_once(name: str, dataset: Path, *options: object) -> Path:
    """Return the model directory `name`, training it first if it does not exist."""
    if not ((model := OUTPUT_DIRECTORY / "models" / name) / "README.md").exists():
        print(run_cli("train", dataset, "--out", model, *options))
    return model


def evaluate_once(name: str, dataset: Path, *options: object) -> dict[str, Any]:
    """Return top-1 on the test takes, through the live pipeline. An existing report is reused."""
    if not (directory := OUTPUT_DIRECTORY / "reports" / name).exists():
        run_cli("evaluate", dataset, "--out", directory, *options)
    top_1 = json.loads((directory / "report.json").read_bytes())["top_1"]
    return {"hits": top_1["hits"], "total": top_1["total"]}
