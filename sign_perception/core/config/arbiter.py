"""Thresholds of the choice between signs and spelling."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ArbiterConfig:
    """Thresholds of the choice between signs and spelling. Lengths are in body units."""

    min_letter_count: int = 3
    """This many different letters in a row are spelling, because many signs contain one or two."""
    min_hold_s: float = 0.1
    """A live letter counts toward `min_letter_count` if it lasts this long."""
    min_confidence: float = 0.7
    """It must also have this confidence."""
    slow_hold_s: float = 0.9
    """Two different letters that are each held for this long are spelling. No sign holds two."""
    steady_hold_s: float = 0.4
    """`min_letter_count` letters that are each held for this long are spelling too."""
    single_letter_s: float = 0.4
    """A single letter is reported if it is held for this long."""
    min_word_confidence: float = 0.7
    """A finished word needs this confidence if it is short, or if it also resembles a sign."""
    sparse_word_s: float = 2.5
    """A word that lasts longer than this must also meet `min_held_share`."""
    min_held_share: float = 0.3
    """The share of a long word's time that its letters are held for. A fluent sentence has less."""
    overriding_confidence: float = 0.95
    """A sign of this confidence replaces an unmatched word that is below `firm_confidence`."""
    firm_confidence: float = 0.8
    """A word of this confidence is not replaced by a sign that its letters preceded."""
    sign_timeout_s: float = 1.1
    """A recognised sign that ends in a letter shape is withheld for this long."""
    held_sign_timeout_s: float = 4.0
    """The same timeout for a sign below `min_sweep`, which may be a beginner's first letter."""
    segment_wait_s: float = 0.2
    """A doubtful word waits for this long for the sign reading of the same movement."""
    max_rise_s: float = 1.0
    """A hand that moves for longer than this before its first letter is signing."""
    two_handed_share: float = 0.5
    """The other hand's travel, as a share of the dominant hand's, above which both hands sign."""
    max_sweep: float = 0.5
    """A raised hand that travels farther than this is not holding a letter."""
    min_sweep: float = 0.3
    """A recognised sign that travels less than this may be only the rise to a first letter."""
    face_zone: tuple[float, float] = (0.5, 0.5)
    """A palm within this distance beside and below the face is signing."""
    close_up_s: float = 1.0
    """After this long with no body in view, the image is a close-up of a hand."""
    held_letter_s: float = 0.6
    """The time within which the speller reads a hand that is already held."""
    stale_hold_s: float = 4.0
    """A discarded word is over when one letter is held this long, though the hand stays raised."""
