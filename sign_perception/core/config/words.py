"""Thresholds of word recognition."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WordConfig:
    """Thresholds of word recognition. Evidence is in calibrated log-odds, for any model."""

    split_step_s: float = 0.15
    """The spacing of the candidate boundaries between signs in a row."""
    sign_lengths: tuple[int, ...] = (3, 4, 6, 8, 11)
    """The candidate lengths of one sign, in steps of `split_step_s`."""
    min_sentence_s: float = 1.0
    """A shorter movement is one sign, and is not searched for boundaries."""
    unfinished_margin_s: float = 0.5
    """A sign that ends this close to where a long movement was cut may be incomplete."""
    single_sign_confidence: float = 0.8
    """A whole movement with this confidence is one sign, and is not searched for boundaries."""
    transition_evidence: float = 0.0
    """The log-odds at which an interval explains its time no better than a transition does."""
    sign_cost: float = 0.75
    """The cost of each sign of a split, in log-odds times seconds."""
    split_cost: float = 0.5
    """A split must beat the whole movement by this much, in the same unit."""
    full_coverage: float = 0.7
    """Signs in a row cover at least this fraction of their movement. The rest is transitions."""
    coverage_weight: float = 10.0
    """The log-odds that each sign of a split loses per unit of coverage under `full_coverage`."""
    max_pause_s: float = 1.5
    """Two rejected movements with a hold up to this long between them may be one sign."""
    repeat_s: float = 0.8
    """The same word again within this time is a repetition of the sign, and is not published."""
    held_repeat_s: float = 2.5
    """The same limit if the hands have stayed raised in between."""

    @property
    def longest_sign_s(self) -> float:
        return self.split_step_s * self.sign_lengths[-1]
