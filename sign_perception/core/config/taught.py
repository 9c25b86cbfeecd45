"""Thresholds of taught words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaughtConfig:
    """Thresholds of taught words. A similarity is 1 for the taught take itself."""

    trajectory_weight: float = 0.3
    """The weight of the trajectory distance, which is subtracted from the embedding's cosine."""
    unknown_similarity: float = 0.245
    """The similarity at which a segment is as likely to be a word as to be no taught word."""
    size_slope: float = 0.02
    """That similarity holds for 25 active taught words, and rises by this per factor of e."""
    temperature: float = 0.055
    """The change of similarity that multiplies a word's odds by e."""
    threshold: float = 0.7
    """The confidence threshold when the language has no word model that brings its own."""
    confusable_similarity: float = 0.45
    """Two words this similar are closer than most takes of one word by two people."""
    duplicate_similarity: float = 0.55
    """A new take this similar to a taught word is a conflict if it has another label."""
    unknown_cosine: float = 0.45
    """The same point as `unknown_similarity` for the embedding alone, which splitting uses."""
    evidence_scale: float = 16.0
    """The log-odds that an interval of a movement gains per unit of that cosine."""
    disagreement_penalty: float = 0.2
    """The similarity that a taught word loses when the model is certain of a different sign."""
    min_confusion: float = 0.1
    """The model's confidence in a word, on a taught take, above which both are the same sign."""
