"""The tables and the learning curves of docs/papers.md, from the results in out/papers."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.papers import read_result
from sign_perception.evaluation.metrics import Proportion

BOOTSTRAP_COUNT = 10_000
SEED_COUNT = 3


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def format_score(job: str) -> str:
    if not (result := read_result(job)):
        return "not run"
    low, high = Proportion(result["hits"], result["total"]).interval
    return f"{100 * result['hits'] / result['total']:.1f} ({100 * low:.0f} to {100 * high:.0f})"


def format_seeds(job: str) -> str:
    """Return the mean accuracy of the seeds of `job`, and the accuracy of each."""
    if not (hits := _read_seed_hits(job)):
        return "not run"
    accuracies = 100 * np.mean(hits, axis=1)
    return f"{accuracies.mean():.1f} ({', '.join(f'{value:.0f}' for value in accuracies)})"


def format_paired_gain(baseline_job: str, job: str) -> str:
    """Return the gain of `job` in points, with a 95% bootstrap interval over takes and seeds."""
    baseline_hits, hits = _read_seed_hits(baseline_job), _read_seed_hits(job)
    if not hits or len(hits) != len(baseline_hits):
        return "not run"
    gains, rng = 100 * (np.array(hits, float) - baseline_hits), np.random.default_rng(0)
    seeds, takes = (rng.integers(size, size=(BOOTSTRAP_COUNT, size)) for size in gains.shape)
    means = gains[seeds[:, :, None], takes[:, None]].mean(axis=(1, 2))
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{gains.mean():+.1f} ({low:+.0f} to {high:+.0f})"


def plot_curves(panels: dict[str, dict[str, str]], path: Path) -> None:
    """Plot the training loss above the validation metric. A panel maps its labels to jobs."""
    panels = {title: jobs for title, jobs in panels.items() if any(map(read_result, jobs.values()))}
    if not panels:
        return
    figure = Figure((1 + 3.4 * len(panels), 5), layout="constrained")
    columns = figure.subplots(2, len(panels), sharex="col", squeeze=False).T
    for (loss_axes, val_axes), (title, jobs) in zip(columns, panels.items(), strict=True):
        for label, job in jobs.items():
            if curve := (read_result(job) or {}).get("curve"):
                steps, metric = [row["step"] for row in curve], "accuracy"
                metric = metric if metric in curve[0] else "hand"
                loss_axes.plot(steps, [row["loss"] for row in curve], label=label)
                val_axes.plot(steps, [100 * row[metric] for row in curve])
                val_axes.set_ylabel("val accuracy, %" if metric == "accuracy" else "hand AP50, %")
        loss_axes.set(title=title, ylabel="training loss")
        loss_axes.legend(fontsize="small")
        val_axes.set(xlabel="step", ylim=(0, 101))
    figure.savefig(path, dpi=80)


def _read_seed_hits(job: str) -> list[list[bool]]:
    results = (read_result(f"{job} {seed}") for seed in range(SEED_COUNT))
    return [result["is_correct"] for result in results if result]
