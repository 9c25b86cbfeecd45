"""The thresholds of presence detection and of questions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DialogueConfig:
    arrival_s: float = 0.4
    """A person is present after this long in view, which excludes one-frame false detections."""
    departure_s: float = 1.3
    """A person has left after this long out of view. A shorter occlusion changes nothing."""
    framing_s: float = 0.6
    """A new framing is reported after this long. It exceeds `arrival_s`, so that a person who is
    in view when the camera starts is never reported as "nobody"."""
    camera_timeout_s: float = 1.5
    """The framing is "no_camera" after this long without a frame."""
    min_body_unit_px: float = 36.0
    """With narrower shoulders the hands are too small for the fingers to be tracked."""
    max_body_unit: float = 0.75
    """In image widths. With wider shoulders the hands leave the image during most signs."""
    choice_threshold: float = 0.4
    """The confidence that a sign needs if a question has few choices and each has a sign. It is
    below a model's own threshold because one of those signs is then very likely to be made."""
    max_signed_choices: int = 10
    """With more choices, the model's own threshold applies."""
    sign_grace_s: float = 3.0
    """A timeout waits this long for a sign in progress, or for the next letter of a word."""
    max_grace_s: float = 10.0
    """A timeout is never delayed by more than this."""
