"""The script of the simulated signer: signs, spelled words and numbers.

`tracks.npz` holds keypoints that this package's tracker took from Intel's sample videos
(intel-iot-devkit/sample-videos, CC BY 4.0), smoothed and normalised to one body size.
"""

from collections.abc import Generator
from pathlib import Path

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.settings import LANGUAGE
from sign_perception.model_store.alphabet import fold_accents
from sign_perception.model_store.directories import get_model_directory, list_shipped_languages
from sign_perception.sources.frames import Frame, Source
from sign_perception.sources.sim.figure import Figure
from sign_perception.sources.sim.spelling import LetterPoses

TRACKS_PATH = Path(__file__).with_name("tracks.npz")
TRACKS_LANGUAGE = "ase"
FORMAT = 1
FPS = 30
DEFAULT_SIGNS = "please,help,yes,no,sorry,thank you"
DEFAULT_NAME = "julia"
MAX_CHARACTERS = 1000
REST_S = 0.8


def load_tracks() -> dict[str, FloatArray]:
    """Return each word's limbs (T, 2, 22, 3) in body units at 30 fps, from rest to rest."""
    with np.load(TRACKS_PATH) as stored:
        signs = np.split(stored["limbs"].astype(float), np.cumsum(stored["frames"])[:-1])
        return dict(zip(stored["words"].tolist(), signs, strict=True))


def get_rest_limbs() -> FloatArray:
    """Return the limbs (2, 22, 3) with both arms down."""
    return np.asarray(next(iter(load_tracks().values()))[0])


def open_sim(name: str = "sim", language: str = LANGUAGE.default) -> Source:
    """Return the source `name`, which is `sim` or `sim:WORD,WORD`."""
    parts = _plan_script(name.partition(":")[2], language)
    return Source(name, _render_frames(parts), sum(map(len, parts)))


def build_script(text: str, language: str = LANGUAGE.default) -> FloatArray:
    """Return the limbs (T, 2, 22, 3) at `FPS` that sign `text`, from rest to rest.

    Commas separate the entries of `text`. A recorded sign is signed in every `language`, so that it
    can be taught. Any other entry is spelled word by word, digits included,
    and hyphens force spelling. An empty `text` gives the default script.
    """
    return np.concatenate(_plan_script(text, language))


def _plan_script(text: str, language: str) -> list[FloatArray]:
    text = fold_accents(text)
    if len(text) > MAX_CHARACTERS:
        raise SignPerceptionError(f"the simulated signer takes at most {MAX_CHARACTERS} characters")
    language = language if language in list_shipped_languages() else TRACKS_LANGUAGE
    signs = load_tracks()
    default_signs = DEFAULT_SIGNS if language == TRACKS_LANGUAGE else ""
    text = text.strip(", ") or f"{default_signs},{DEFAULT_NAME}"
    poses, rest = LetterPoses(get_model_directory("letters", language)), get_rest_limbs()
    resting = np.repeat(rest[None], round(REST_S * FPS), axis=0)
    parts = [resting]
    for entry in map(str.strip, text.split(",")):
        if entry in signs:
            parts += [signs[entry], resting]
            continue
        for word in entry.split():
            if letters := _split_word(word, poses):
                parts += [poses.animate_letters(letters, rest, FPS), resting]
    return parts


def _split_word(word: str, poses: LetterPoses) -> list[str]:
    """Return the letters and digits of `word`, without its punctuation."""
    letters = poses.alphabet.split_letters(poses.alphabet.transliterate_text(word))
    letters = [letter for letter in letters if letter.isalnum()]
    known = {*poses.alphabet.letters, *poses.digits}
    if unknown := [letter for letter in letters if letter not in known]:
        raise SignPerceptionError(
            f'the simulated signer cannot spell "{word}": "{unknown[0]}" is not in the alphabet'
        )
    return letters


def _render_frames(parts: list[FloatArray]) -> Generator[Frame, None, None]:
    figure = Figure()
    for index, limbs in enumerate(limbs for part in parts for limbs in part):
        yield Frame(figure.draw_frame(limbs), index / FPS)
