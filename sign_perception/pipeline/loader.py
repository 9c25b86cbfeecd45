"""The loader, which alone decides which scorers a language and a model directory give."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from sign_perception.core import settings
from sign_perception.core.config.recognition import RecognitionConfig
from sign_perception.core.files import expand_path
from sign_perception.model_store.directories import (
    CHANNELS_FILE,
    DIGITS_DIRECTORY_NAME,
    DRAWINGS_NETWORK_FILE,
    WORDS_NETWORK_FILE,
    find_model_directories,
    get_model_directory,
    list_shipped_languages,
    read_model_language,
)
from sign_perception.model_store.provenance import Provenance
from sign_perception.model_store.taught_examples import (
    TaughtExample,
    get_taught_directory,
)
from sign_perception.model_store.taught_store import TaughtExampleStore
from sign_perception.papers.channel_model import ChannelWordScorer
from sign_perception.papers.drawing_scorer import DrawingLetterScorer
from sign_perception.recognition.letters.letter_scorer import NetworkLetterScorer
from sign_perception.recognition.letters.letter_scores import LetterScorer
from sign_perception.recognition.model_set import ModelSet
from sign_perception.recognition.recognizer import Recognizer
from sign_perception.recognition.taught.taught_words import (
    EMBEDDING_LANGUAGE,
    TaughtWordEncoder,
    TaughtWordScorer,
)
from sign_perception.recognition.words.network_scorer import NetworkWordScorer
from sign_perception.recognition.words.word_network import WordNetwork
from sign_perception.recognition.words.word_scorer import WordScorer

DEFAULT_CONFIG = RecognitionConfig()


def load_recognizer(
    language: str | None = None,
    *,
    mode: str = settings.MODE.default,
    model: str | Path | None = None,
    vocabulary: str | Iterable[str] | None = None,
    expected_words: str | Iterable[str] = settings.EXPECTED_WORDS.default,
    word_pause_s: float = settings.WORD_PAUSE_S.default,
    threshold: float = settings.THRESHOLD.default,
    teaching: bool = settings.TEACHING.default,
    may_quote_files: bool = True,
    config: RecognitionConfig = DEFAULT_CONFIG,
) -> Recognizer:
    """Return a recognizer for the user's settings. `language` defaults to that of `model`.

    With `may_quote_files` false, an error does not disclose the content of an "@FILE" word list.
    """
    language = language or read_model_language(model) or settings.LANGUAGE.default
    recognizer = Recognizer(load_models(language, model, config), config, teaching=teaching)
    recognizer.update_settings(
        mode=mode,
        vocabulary=vocabulary,
        expected_words=expected_words,
        threshold=threshold,
        word_pause_s=word_pause_s,
        may_quote_files=may_quote_files,
    )
    return recognizer


def load_models(
    language: str, model: str | Path | None, config: RecognitionConfig = DEFAULT_CONFIG
) -> ModelSet:
    """Return the language's models, replaced or joined by those in the directory `model`.

    Without `model`, the signs in the user's default taught directory join them.
    """
    taught_directory = get_taught_directory(language, model)
    has_user_model = model or read_model_language(taught_directory)
    directories = find_model_directories(language, taught_directory if has_user_model else None)

    @cache  # Taught words use the same network as the shipped words.
    def load_network(directory: Path) -> WordNetwork:
        return WordNetwork(directory / WORDS_NETWORK_FILE)

    def load_embedding_network() -> WordNetwork:
        return load_network(get_model_directory("words", EMBEDDING_LANGUAGE))

    @cache
    def load_encoder() -> TaughtWordEncoder:
        return TaughtWordEncoder(load_embedding_network())

    def make_taught_scorer(model_scorer: WordScorer | None) -> TaughtWordScorer:
        return TaughtWordScorer(load_embedding_network(), model_scorer, config.taught)

    models = ModelSet(
        language,
        _load_word_scorer(directories["words"], load_network) if "words" in directories else None,
        _load_letter_scorer(directories["letters"]) if "letters" in directories else None,
        _load_digit_scorer(language, directories.get("letters")),
        store=TaughtExampleStore(taught_directory, load_encoder),
        make_taught_scorer=make_taught_scorer,
        read_provenance=partial(_read_provenance, directories, model),
    )
    if "taught" in directories:
        models.store.require_capacity(0)
        models.set_examples(models.store.read_examples())
    return models


def _load_word_scorer(directory: Path, load_network: Callable[[Path], WordNetwork]) -> WordScorer:
    if (directory / CHANNELS_FILE).exists():
        return ChannelWordScorer(directory)
    return NetworkWordScorer(directory, load_network(directory))


def _load_letter_scorer(directory: Path) -> LetterScorer:
    if (directory / DRAWINGS_NETWORK_FILE).exists():
        return DrawingLetterScorer(directory)
    return NetworkLetterScorer(directory)


def _load_digit_scorer(language: str, letters_directory: Path | None) -> LetterScorer | None:
    """Return the digit model beside the letter model, or else the language's shipped one."""
    if letters_directory is None:
        return None
    parents = [letters_directory, list_shipped_languages().get(language, letters_directory)]
    directories = (parent / DIGITS_DIRECTORY_NAME for parent in parents)
    return next((NetworkLetterScorer(path) for path in directories if path.is_dir()), None)


def _read_provenance(
    directories: dict[str, Path], model: str | Path | None, examples: Sequence[TaughtExample]
) -> list[Provenance | None]:
    """Return the provenance of the models in `model`, or of the shipped ones if it is empty."""
    taught = Provenance.from_takes(
        (example.signer for example in examples), (example.origin for example in examples)
    )
    return [
        taught if kind == "taught" else Provenance.read_directory(directory, kind)
        for kind, directory in directories.items()
        if not model or directory == expand_path(model)
    ]
