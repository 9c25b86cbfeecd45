"""The screens on which a recording session shows its cues. No cue is a sound."""

from typing import NamedTuple, Protocol

from sign_perception.core.arrays import Image

Colour = tuple[int, int, int]

BLUE, RED, GREEN, AMBER = (20, 60, 140), (190, 20, 20), (20, 120, 50), (170, 95, 0)


class Cue(NamedTuple):
    title: str
    """The largest text, usually the label."""
    instruction: str
    detail: str
    colour: Colour


class Screen(Protocol):
    has_keys: bool

    def show_cue(self, image: Image | None, cue: Cue) -> str:
        """Show `cue` above `image`. Return a pressed key, or an empty string."""


class LineScreen:
    """Prints each new cue as a line, where there is neither a display nor a terminal."""

    has_keys = False

    def __init__(self) -> None:
        self._cue: Cue | None = None

    def show_cue(self, image: Image | None, cue: Cue) -> str:
        if cue != self._cue:
            print(" | ".join(filter(None, cue[:3])), flush=True)
        self._cue = cue
        return ""
