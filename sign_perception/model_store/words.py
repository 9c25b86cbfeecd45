"""`words.json`: the labels, default vocabulary and calibration of a word model."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path

from sign_perception.core.formats import read_description, write_description
from sign_perception.model_store.directories import WORDS_DESCRIPTION_FILE


@dataclass(frozen=True)
class Calibration:
    """The parameters that turn a network's scores into probabilities (see `Vocabulary`).

    Priors are relative to that of one active word. The defaults are those of a file without them.
    """

    temperature: float
    other_word_prior: float
    """The prior of each label outside the active vocabulary."""
    no_sign_prior: float
    threshold: float
    """The default confidence threshold."""
    unknown_score: float | None = None
    """The constant score of a sign that the network does not know, if there is such a class."""
    size_exponent: float = 0.0
    """With n active words, the odds of everything else are multiplied by (n / 100) ** this."""

    def __post_init__(self) -> None:
        if (
            self.temperature <= 0
            or min(self.other_word_prior, self.no_sign_prior, self.threshold) < 0
        ):
            raise ValueError("temperature must be positive, and no prior or threshold negative")


@dataclass(frozen=True)
class WordsDescription:
    """`labels` name the network's scores. One more score follows them, for "not a sign"."""

    language: str
    calibration: Calibration
    vocabulary: list[str]
    """The default vocabulary."""
    labels: list[str]
    synonyms: list[list[str]]
    """Pairs of labels that are one sign."""
    static_words: list[str] = field(default_factory=list)
    """The labels whose sign is a pose with no movement."""
    score_offsets: dict[str, float] = field(default_factory=dict)
    """Added to the scores of these labels."""

    def __post_init__(self) -> None:
        words = {*self.vocabulary, *self.group_synonyms(), *self.static_words, *self.score_offsets}
        if unknown_words := words - set(self.labels):
            raise ValueError(f"{unknown_words.pop()!r} is not among its labels")

    def group_synonyms(self) -> dict[str, list[str]]:
        """Return the synonyms of each label that has any."""
        groups: dict[str, list[str]] = {}
        for first, second in self.synonyms:
            groups.setdefault(first, []).append(second)
            groups.setdefault(second, []).append(first)
        return groups

    @classmethod
    def read_directory(cls, directory: Path) -> WordsDescription:
        return read_description(directory / WORDS_DESCRIPTION_FILE, cls)

    def write_directory(self, directory: Path) -> None:
        write_description(directory / WORDS_DESCRIPTION_FILE, **asdict(self))
