"""The plots of a report, as SVG data URLs."""

import base64
import io
import math
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sign_perception.core.labels import NO_SIGN
from sign_perception.evaluation.report import NO_EVENT, REJECTED, SCORE_TITLES

MAX_PLOTTED_LABELS = 50
MAX_EXTRA_COLUMNS = 10
MAX_TICK_LENGTH = 30
OTHER = "(other)"


def plot_confusion(confusion: list[dict[str, Any]]) -> str:
    """Plot labels against outcomes: correct ones in blue, the rest in red.

    Of more than `MAX_PLOTTED_LABELS` labels, those with the most errors are shown.
    """
    error_counts = Counter[str]()
    for cell in confusion:
        error_counts[cell["label"]] += cell["takes"] * (not _is_hit(cell["label"], cell["guess"]))
    plotted_labels = [label for label, _ in error_counts.most_common(MAX_PLOTTED_LABELS)]
    labels = sorted(plotted_labels, key=lambda label: (label == NO_SIGN, label))
    cells = [cell for cell in confusion if cell["label"] in labels]
    columns = _select_columns([label for label in labels if label != NO_SIGN], cells)
    counts = np.zeros((len(labels), len(columns)), int)
    for cell in cells:
        column = columns.index(cell["guess"] if cell["guess"] in columns else OTHER)
        counts[labels.index(cell["label"]), column] += cell["takes"]

    cell_inches = max(0.22, 3 / len(columns))
    figure = Figure((2 + cell_inches * len(columns), 2 + cell_inches * len(labels)))
    axes = figure.subplots()
    shares = counts / counts.sum(axis=1, keepdims=True)
    is_hit = np.array([[_is_hit(label, outcome) for outcome in columns] for label in labels])
    axes.imshow(np.where(is_hit, shares, -shares), cmap="RdBu", vmin=-1, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.6 else "black"
        text = str(counts[row, column])
        axes.text(column, row, text, ha="center", va="center", size=8, color=colour)
    axes.axvline(columns.index(REJECTED) - 0.5, color="grey", linewidth=0.8)
    axes.set_xticks(range(len(columns)), [*map(_format_tick, columns)], rotation=90)
    axes.set_yticks(range(len(labels)), [*map(_format_tick, labels)])
    axes.set(xlabel="published text", ylabel="label")
    if len(labels) < len(error_counts):
        axes.set_title(f"The {len(labels)} of {len(error_counts)} labels with the most errors")
    return _encode_figure(figure)


def plot_threshold_curve(curve: list[dict[str, Any]], thresholds: Mapping[str, float]) -> str:
    """Plot the scores of `curve`, with a vertical line at each of the `thresholds` in use."""
    figure = Figure((6.5, 3.2))
    axes = figure.subplots()
    for name, style in (("precision", "o-"), ("recall", "s--"), ("false_accept_rate", "^:")):
        if any(point[name] is not None for point in curve):
            scores = [math.nan if point[name] is None else point[name] for point in curve]
            positions = [point["threshold"] for point in curve]
            axes.plot(positions, scores, style, markersize=4, label=SCORE_TITLES[name])
    for (name, threshold), style in zip(thresholds.items(), ("-", "-."), strict=False):
        label = f"{name} {threshold:g}"
        axes.axvline(threshold, color="grey", linewidth=0.8, linestyle=style, label=label)
    axes.set(xlabel="threshold", xlim=(0, 1), ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.25)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return _encode_figure(figure)


def _is_hit(label: str, outcome: str) -> bool:
    return outcome in (REJECTED, NO_EVENT) if label == NO_SIGN else outcome == label


def _select_columns(labels: list[str], cells: list[dict[str, Any]]) -> list[str]:
    """Return `labels`, the most frequent other texts, and the two outcomes without text."""
    other_counts = Counter[str]()
    for cell in cells:
        if cell["guess"] not in (*labels, REJECTED, NO_EVENT):
            other_counts[cell["guess"]] += cell["takes"]
    others = sorted(text for text, _ in other_counts.most_common(MAX_EXTRA_COLUMNS))
    remainder = [OTHER] if len(other_counts) > len(others) else []
    return [*labels, *others, *remainder, REJECTED, NO_EVENT]


def _format_tick(text: str) -> str:
    return text[:MAX_TICK_LENGTH].replace("$", r"\$")  # Matplotlib reads "$" as mathematics.


def _encode_figure(figure: Figure) -> str:
    with io.BytesIO() as svg, warnings.catch_warnings(), rc_context({"svg.fonttype": "none"}):
        # The browser draws the text, so glyphs that Matplotlib's font lacks do not matter.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")
        figure.savefig(svg, format="svg", bbox_inches="tight")
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
