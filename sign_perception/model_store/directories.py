"""The files of a model directory, and the lookup of directories by language."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path, get_models_directory
from sign_perception.core.formats import read_description

WORDS_NETWORK_FILE = "words.tflite"
WORDS_DESCRIPTION_FILE = "words.json"
WORDS_WEIGHTS_FILE = "words-weights.npz"
ALPHABET_FILE = "alphabet.json"
LETTERS_ORDER_FILE = "letters.json"
SHAPES_NETWORK_FILE = "shapes.tflite"
SHAPES_WEIGHTS_FILE = "shapes-weights.npz"
LETTERS_NETWORK_FILE = "letters.tflite"
CHANNELS_FILE = "channels.json"
"""Its presence beside `words.json` identifies a model of the triangle paper."""
DRAWINGS_NETWORK_FILE = "drawings.tflite"
"""Its presence beside `alphabet.json` identifies a network of the LSE paper."""
DIGITS_DIRECTORY_NAME = "digits"
"""The subdirectory of a letter model that holds the digit model, which has the same files."""
TAUGHT_FILE = "taught.json"
DESCRIPTION_FILES = {
    "words": WORDS_DESCRIPTION_FILE,
    "letters": ALPHABET_FILE,
    "taught": TAUGHT_FILE,
}
"""For each kind of model, the file whose presence shows that a directory contains one."""


@dataclass(frozen=True)
class ModelDescription:
    """The field that the description files of all kinds share."""

    language: str


@dataclass(frozen=True)
class TaughtDescription(ModelDescription):
    """The content of `taught.json`."""

    alone: bool
    """Whether the shipped models of the language are excluded."""

    @classmethod
    def read_directory(cls, directory: Path) -> TaughtDescription:
        return read_description(directory / TAUGHT_FILE, cls)


def list_shipped_languages() -> dict[str, Path]:
    """Return the model directory of each shipped language, by ISO 639-3 code."""
    directories = sorted(get_models_directory().iterdir())
    return {directory.name: directory for directory in directories if find_model_kinds(directory)}


def find_model_kinds(directory: Path) -> dict[str, Path]:
    """Map each kind of model that `directory` contains to `directory`."""
    return {
        kind: directory for kind, name in DESCRIPTION_FILES.items() if (directory / name).is_file()
    }


def read_model_language(directory: str | Path | None) -> str | None:
    """Return the language of the model in `directory`, or None if it is not a model directory."""
    if not directory or not (kinds := find_model_kinds(expand_path(directory))):
        return None
    path = expand_path(directory) / DESCRIPTION_FILES[next(iter(kinds))]
    return read_description(path, ModelDescription, allow_extra_keys=True).language


def require_model_language(directory: Path, language: str) -> None:
    """Raise `SignPerceptionError` unless `directory` contains a model of `language`."""
    model_language = read_model_language(directory)
    if model_language is None:
        file_names = " or ".join(DESCRIPTION_FILES.values())
        raise SignPerceptionError(f"{directory}: not a model directory, it has no {file_names}")
    if model_language != language:
        raise SignPerceptionError(
            f'{directory} is a model of "{model_language}", but language is "{language}"'
        )


def find_model_directories(language: str, model: str | Path | None = None) -> dict[str, Path]:
    """Return the directory of each available kind of model: `model`, or else the shipped one."""
    languages = list_shipped_languages()
    directories = find_model_kinds(languages[language]) if language in languages else {}
    if model:
        model_directory = expand_path(model)
        require_model_language(model_directory, language)
        user_kinds = find_model_kinds(model_directory)
        if "taught" in user_kinds and TaughtDescription.read_directory(model_directory).alone:
            return user_kinds
        directories |= user_kinds
    if not directories:
        raise SignPerceptionError(
            f'no model for the language "{language}": there is {", ".join(languages) or "none"}'
        )
    return directories


def get_model_directory(kind: str, language: str, model: str | Path | None = None) -> Path:
    """Return the directory that holds the model of `kind`, which is "words" or "letters"."""
    directories = find_model_directories(language, model)
    if kind not in directories:
        raise SignPerceptionError(
            f'"{language}" has no model of {kind}, only of {min(directories)}'
        )
    return directories[kind]
