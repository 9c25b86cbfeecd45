"""The file `alphabet.json`, which defines each letter by a hand shape and optional motions."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from sign_perception.core.formats import read_description
from sign_perception.model_store.directories import (
    ALPHABET_FILE,
    list_shipped_languages,
)

PLAIN_LATIN = str.maketrans(
    {
        "ñ": "n",
        "ø": "o",
        "ł": "l",
        "đ": "d",
        "ð": "d",
        "\u0131": "i",
        "æ": "ae",
        "œ": "oe",
        "þ": "th",
    }
)
"""The usual spellings of the Latin letters that `fold_accents` leaves unchanged."""


@dataclass(frozen=True)
class Letter:
    shape: str
    motions: list[str] = field(default_factory=list)
    """The motions that the letter may have. A static letter has none."""
    twin: str = ""
    """The static letter that has the same hand shape as the start of this letter."""
    follows_twin: bool = False
    """Whether words contain the letter directly after `twin`, as "hijo" has j after i."""


@dataclass(frozen=True)
class Motion:
    takes: list[str]
    """Frame ranges of clips, such as `ssp/ll/4-16`."""
    repeats: bool = False
    """Whether the motion is periodic, and so may have any duration."""
    fingers: bool = False
    """Whether the motion includes the takes' finger movement, or only their path and rotation."""


@dataclass(frozen=True)
class Alphabet:
    language: str
    threshold: float
    letters: dict[str, Letter]
    shapes: dict[str, list[str]]
    """The names of the samples that each shape is trained on, such as `lse/a`."""
    motions: dict[str, Motion]
    """The motions by name. They include "bounce", which doubles a letter."""

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise ValueError(f"threshold is from 0 to 1, not {self.threshold}")
        for name, letter in self.letters.items():
            unknown = {letter.shape} - self.shapes.keys() | set(
                letter.motions
            ) - self.motions.keys()
            if unknown := unknown | {letter.twin} - {"", *self.static_letters}:
                raise ValueError(f'"{name}" names "{min(unknown)}", which is not defined')

    @classmethod
    def read_directory(cls, directory: Path) -> Alphabet:
        alphabet = read_description(directory / ALPHABET_FILE, cls)
        letters = {
            unicodedata.normalize("NFC", name): letter for name, letter in alphabet.letters.items()
        }
        return replace(alphabet, letters=letters)

    @cached_property
    def static_letters(self) -> list[str]:
        return [name for name, letter in self.letters.items() if not letter.motions]

    def split_letters(self, word: str) -> list[str]:
        """Split `word` into letters, preferring digraphs. Any other character is its own item."""
        longest_first = sorted(self.letters, key=len, reverse=True)
        return re.findall("|".join([*map(re.escape, longest_first), "."]), word)

    def transliterate_text(self, text: str) -> str:
        """Return `text` in lower case, with characters that the alphabet lacks in plain Latin."""
        text = unicodedata.normalize("NFC", text.lower())
        if text.isascii():
            return text
        return "".join(
            character
            if character in self.letters
            else fold_accents(character).translate(PLAIN_LATIN)
            for character in text
        )


def load_shipped_alphabet(language: str) -> Alphabet | None:
    directory = list_shipped_languages().get(language)
    return (
        Alphabet.read_directory(directory)
        if directory and (directory / ALPHABET_FILE).exists()
        else None
    )


def fold_accents(text: str) -> str:
    """Return `text` in lower case, with single spaces and no accents other than that of ñ."""
    if text.isascii():  # A question may have 10,000 choices.
        return " ".join(text.lower().split())
    parts = (
        unicodedata.normalize("NFKD", text)
        .casefold()
        .replace("n\u0303", "ñ")
        .replace("\u2019", "'")
    )
    return " ".join("".join(c for c in parts if not unicodedata.combining(c)).split())
