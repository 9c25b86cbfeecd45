"""Boundaries between signs that follow each other without a rest.

Each interval of a movement that is as long as a sign gets the scorer's evidence for being one.
Dynamic programming then selects the intervals with the highest total score.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sign_perception.core.config.words import WordConfig
from sign_perception.core.stamps import MAX_GAP_S
from sign_perception.features.segment import Segment

EvidenceFunction = Callable[[Sequence[Segment]], list[float] | None]


class Split(NamedTuple):
    parts: list[Segment]
    """The signs in order, or none if the movement is best explained as a whole."""
    log_prior: float = 0.0
    """Added to the log-odds of each part. A search through many intervals finds some by chance."""


class SignSplitter:
    """Splits the movements of one stream, and rejoins a long one that the gate cut into parts."""

    def __init__(self, config: WordConfig) -> None:
        self._config = config
        self._remainder: Segment | None = None

    def split_segment(self, movement: Segment, compute_evidence: EvidenceFunction) -> Split:
        """Return the intervals of `movement` that are signs."""
        config, remainder, self._remainder = self._config, self._remainder, None
        if remainder and movement.overlong and 0 < movement.start_s - remainder.end_s < MAX_GAP_S:
            movement = remainder.append_segment(movement)
        is_short = not movement.overlong and movement.moving_s < config.min_sentence_s
        if is_short or (evidence := compute_evidence([movement])) is None:
            return Split([])
        score, parts = self._find_best_intervals(movement, compute_evidence)
        if (
            not movement.overlong
            and score <= self._score_interval(evidence[0], movement) + config.split_cost
        ):
            return Split([])
        coverage = sum(part.moving_s for part in parts) / max(
            movement.moving_s, config.split_step_s
        )
        if movement.unfinished:
            margin_s = config.unfinished_margin_s
            parts = [part for part in parts if movement.end_s - part.end_s > margin_s]
            explained_s = movement.to_moving_s(parts[-1].end_s) if parts else 0.0
            from_s = max(explained_s, movement.moving_s - config.longest_sign_s - margin_s)
            self._remainder = movement.slice_time(from_s, movement.moving_s)
        return Split(parts, min(config.coverage_weight * (coverage - config.full_coverage), 0))

    def _find_best_intervals(
        self, movement: Segment, compute_evidence: EvidenceFunction
    ) -> tuple[float, list[Segment]]:
        step_count = round(movement.moving_s / self._config.split_step_s)
        boundaries_s = np.linspace(0, movement.moving_s, step_count + 1)
        intervals = {
            (end - length, end): movement.slice_time(boundaries_s[end - length], boundaries_s[end])
            for end in range(1, step_count + 1)
            for length in self._config.sign_lengths
            if length <= end
        }
        evidence = compute_evidence(list(intervals.values())) if intervals else None
        best_paths: list[tuple[float, list[Segment]]] = [(0.0, [])]
        for ((start, end), interval), value in zip(intervals.items(), evidence or [], strict=True):
            best_paths += best_paths[-1:] * (end + 1 - len(best_paths))
            score, parts = best_paths[start]
            score += self._score_interval(value, interval)
            if score > best_paths[end][0]:
                best_paths[end] = score, [*parts, interval]
        return best_paths[-1]

    def _score_interval(self, evidence: float, interval: Segment) -> float:
        config = self._config
        return (evidence - config.transition_evidence) * interval.moving_s - config.sign_cost
