"""The models that a recognizer holds: the language's, the user's, and the taught signs."""

import logging
from collections.abc import Callable, Iterable, Sequence

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import NO_SIGN, format_names
from sign_perception.features.letter_take import LetterTake
from sign_perception.features.segment import Segment
from sign_perception.model_store.provenance import Provenance
from sign_perception.model_store.taught_examples import TaughtExample
from sign_perception.model_store.taught_store import TaughtExampleStore
from sign_perception.recognition.letters.letter_scorer import NetworkLetterScorer
from sign_perception.recognition.letters.letter_scores import LetterScorer
from sign_perception.recognition.taught.taught_letters import TaughtLetterScorer
from sign_perception.recognition.taught.taught_words import TaughtWordScorer
from sign_perception.recognition.words.word_reader import WordReader
from sign_perception.recognition.words.word_scorer import WordScorer

log = logging.getLogger(__name__)


class ModelSet:
    """The word reader, the letter and digit scorers, and the selection that is active.

    `store` holds the taught takes, which `set_examples` joins to the trained models.
    """

    def __init__(
        self,
        language: str,
        word_scorer: WordScorer | None,
        letter_scorer: LetterScorer | None,
        digit_scorer: LetterScorer | None,
        *,
        store: TaughtExampleStore,
        make_taught_scorer: Callable[[WordScorer | None], TaughtWordScorer],
        read_provenance: Callable[[Sequence[TaughtExample]], list[Provenance | None]],
    ) -> None:
        self.language, self.store, self.mode = language, store, "auto"
        self.vocabulary: list[str] | None = None
        """The labels that the user selected, or None for the default vocabulary."""
        self._trained_word_scorer = word_scorer
        self._trained_letter_scorer, self._trained_digit_scorer = letter_scorer, digit_scorer
        self._make_taught_scorer, self._read_provenance = make_taught_scorer, read_provenance
        self.set_examples([])

    def __str__(self) -> str:
        taught = f"; {self.describe_taught()}" if self.taught_examples else ""
        return self.describe_active() + taught

    @property
    def active_word_reader(self) -> WordReader | None:
        is_active = self.mode in ("auto", "words") and self.vocabulary != []
        return self.word_reader if is_active else None

    @property
    def active_letter_scorer(self) -> LetterScorer | None:
        """The scorer of the hand shapes that the mode reads: letters, or digits."""
        if self.mode == "digits":
            return self.digit_scorer
        return None if self.mode == "words" else self.letter_scorer

    @property
    def active_words(self) -> list[str]:
        return self.active_word_reader.words if self.active_word_reader else []

    @property
    def active_letters(self) -> list[str]:
        return [*self.active_letter_scorer.alphabet.letters] if self.active_letter_scorer else []

    @property
    def needs_crops(self) -> bool:
        return bool(self.active_word_reader and self.active_word_reader.scorer.needs_crops)

    def describe_active(self) -> str:
        """Return a text such as "154 words and 26 letters"."""
        letter_kind = "digits" if self.mode == "digits" else "letters"
        counts = {"words": len(self.active_words), letter_kind: len(self.active_letters)}
        parts = [f"{count} {kind}" for kind, count in counts.items() if count]
        return " and ".join(parts) or "no signs"

    def describe_taught(self) -> str:
        """Return a text that names the taught labels and their directory."""
        labels = format_names({example.label for example in self.taught_examples})
        return f"{len(self.taught_examples)} taught takes of {labels} in {self.store.directory}"

    def select_active(self, mode: str, words: Iterable[str] | None) -> None:
        """Activate `mode` and the vocabulary `words` (None is the default), or neither on error."""
        readers = {
            "auto": self.word_reader or self.letter_scorer,
            "words": self.word_reader,
            "letters": self.letter_scorer,
            "digits": self.digit_scorer,
        }
        if not readers[mode]:
            kind = "words or letters" if mode == "auto" else mode
            raise SignPerceptionError(
                f'"{self.language}" has no model of {kind}: `sign-perception teach` makes one'
            )
        if self.word_reader and words is not self.vocabulary:
            self.word_reader.set_vocabulary(words)
            self.vocabulary = None if words is None else list(self.word_reader.words)
        elif words and not self.word_reader:
            log.warning(
                "vocabulary has no effect without a word model: did you mean expected_words?"
            )
        self.mode = mode

    def restore_active(self, mode: str, vocabulary: Iterable[str] | None) -> None:
        """Activate an earlier `mode` and `vocabulary`, without the labels that no longer exist."""
        self.mode, self.vocabulary = mode, None
        if reader := self.word_reader:
            reader.set_vocabulary(None)
            if vocabulary is not None:
                labels = set(reader.scorer.labels)
                self.vocabulary = [word for word in dict.fromkeys(vocabulary) if word in labels]
            if self.vocabulary:
                reader.set_vocabulary(self.vocabulary)

    def require_box_support(self) -> None:
        """Raise `SignPerceptionError` unless the word scorer works on boxes without keypoints."""
        if not (self.active_word_reader and self.active_word_reader.scorer.supports_boxes):
            raise SignPerceptionError(
                "the tracker's detector gives no keypoints, and the model needs them"
            )

    def is_dynamic_letter(self, label: str) -> bool | None:
        """Return whether the letter `label` has a motion, or None if it is not an active letter."""
        scorer = self.active_letter_scorer
        letter = scorer.alphabet.letters.get(label) if scorer else None
        return bool(letter.motions) if letter else None

    def get_synonyms(self, label: str) -> list[str]:
        """Return the other labels of the same sign."""
        return list(self.word_reader.get_synonyms(label)) if self.word_reader else []

    def read_provenance(self) -> list[Provenance | None]:
        """Return what each model was trained on, with None for a model that does not record it."""
        return self._read_provenance(self.taught_examples)

    def set_examples(self, examples: Sequence[TaughtExample]) -> None:
        """Rebuild the scorers with `examples` as the taught takes, and keep the selection."""
        self.taught_examples = examples
        self.word_reader = self._build_word_reader()
        # A take without a revision predates mode digits, and is expected among the letters too.
        self.letter_scorer = self._build_letter_scorer(
            self._trained_letter_scorer,
            [item for item in examples if not (item.label.isdecimal() and item.revision)],
        )
        self.digit_scorer = self._build_letter_scorer(
            self._trained_digit_scorer, [item for item in examples if item.label.isdecimal()]
        )
        self.restore_active(self.mode, self.vocabulary)

    def _build_word_reader(self) -> WordReader | None:
        takes = [
            (example.label, example.sign, example.features)
            for example in self.taught_examples
            if isinstance(example.sign, Segment)
        ]
        if not self._trained_word_scorer and all(label == NO_SIGN for label, _, _ in takes):
            return None
        reader = WordReader(self._trained_word_scorer, self._make_taught_scorer)
        for take in takes:
            reader.add_example(*take)
        return reader

    def _build_letter_scorer(
        self, trained_scorer: LetterScorer | None, examples: Iterable[TaughtExample]
    ) -> LetterScorer | None:
        takes = [(item.label, item.sign) for item in examples if isinstance(item.sign, LetterTake)]
        if not takes:
            return trained_scorer
        network = trained_scorer if isinstance(trained_scorer, NetworkLetterScorer) else None
        return TaughtLetterScorer(self.language, takes, network)
