"""The inputs of the spelling benchmarks: real words, composed words and left-out models."""

import os
import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import DATA
from benchmarks.track_cache import load_cached_track
from sign_perception.core.observation import Observation
from sign_perception.core.track import Track
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.datasets.importers.hand_shapes import HandShapeSample
from sign_perception.datasets.importers.letter_clips import read_letter_takes
from sign_perception.datasets.importers.spelled_clips import read_sign_hands
from sign_perception.datasets.takes import read_array_index, read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.features.hand_geometry import normalize_hands
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.model_store.directories import ALPHABET_FILE, get_model_directory
from sign_perception.sources.frames import Frame
from sign_perception.sources.selection import open_source
from sign_perception.training.letters.camera_simulation import simulate_camera
from sign_perception.training.letters.compose import Composer, Style
from sign_perception.training.letters.key_poses import KeyPoseSampler
from sign_perception.training.letters.non_letters import select_non_letters
from sign_perception.training.letters.shape_bank import ShapeBank
from sign_perception.training.letters.viewpoints import DepthEstimator

LEFT_OUT_DIRECTORY = Path("out/left-out")
ONE_THREAD = dict.fromkeys(("TF_NUM_INTRAOP_THREADS", "OPENBLAS_NUM_THREADS"), "1")
FOLDS = [("11", "12", "sakura_a")]
"""The `train` signers that each cross-validation model leaves out."""
LEFT_OUT_STEPS = {"ase": (3000, 1500), "ssp": (4000, 2000)}
"""The training steps of a left-out shape network and letter network."""
ENTRY_COUNT = 300
PEPPER_SIZE_PX, PEPPER_FPS = (320, 240), 10
COMPOSED_NOISE = 0.012
COMPOSED_PALM_PX = 50
NAMES = {
    "ssp": "alba alberto alicante ana andres avila badajoz begoña bilbao carlos carmen castellon "
    "celia chelo concha cordoba cristina cuenca david diego elena enrique eva felix fernando "
    "francisco gijon granada guillermo hugo huelva ignacio iñaki irene isaac javier jerez jorge "
    "jose juan laura leon lola lucia lugo madrid malaga manuel marta murcia navarra nuria olga "
    "oviedo pablo pedro raquel rocio sara sevilla silvia sofia teresa toledo walter yolanda "
    "zamora zaragoza",
    "ase": "aaron alex alice anna austin barbara ben boston brian carol chicago dallas david "
    "denver diana emily eric felix frank george grace hannah henry houston ivy jack james john "
    "julia kate kevin laura lucy mary miami michael nancy olivia oscar paul peter quinn robert "
    "ruth sarah seattle steve susan texas tom utah victor wendy william zoe",
}


class SpelledWord(NamedTuple):
    label: str
    signer: str
    group: str
    """The kind of speller and of recording."""
    track: Track
    path: Path | None = None


def read_real_words(splits: Collection[str], signers: Collection[str] = ()) -> list[SpelledWord]:
    """Return the real spelled words of `splits`, and those of `signers`."""
    takes = [
        take
        for take in read_takes(DATA / "asl_spelled_video")
        if take.split in splits or take.signer in signers
    ]
    groups = {"0": "beginners, video", "1": "fluent, video"}
    words = [
        SpelledWord(take.label, take.signer, groups[take.columns["fluent"]], track, take.path)
        for take, track in zip(takes, track_files([take.path for take in takes]), strict=True)
    ]
    rows = read_array_tracks(
        DATA / "asl_spelled_hands", lambda row: row["split"] in splits or row["signer"] in signers
    )
    return words + [
        SpelledWord(row["label"], row["signer"], "fluent, keypoints", track) for row, track in rows
    ]


def convert_to_pepper(word: SpelledWord) -> SpelledWord:
    """Return `word` at 10 frames per second and, if it has a video, tracked again at 320x240."""
    stamps_s = word.track.stamps_s
    indices = np.unique(np.floor((stamps_s - stamps_s[0]) * PEPPER_FPS + 1e-6), return_index=True)[
        1
    ]
    if word.path is None:
        return word._replace(track=Track(stamps_s[indices], word.track.tables[indices]))

    def read_frames() -> Iterator[Frame]:
        for index, (rgb, stamp_s) in enumerate(open_source(str(word.path)).frames):
            if index in indices:
                scale = PEPPER_SIZE_PX[1] / len(rgb)
                small = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                yield Frame(small, stamp_s)

    key = f"{word.signer}-{word.label}"
    return word._replace(track=load_cached_track("pepper-spelling", key, lambda: [*read_frames()]))


def list_entries(label: str, *, is_listed: bool) -> list[str]:
    """Return `ENTRY_COUNT` names and dictionary words, which include `label` if it `is_listed`."""
    others = [word for word in _list_distractors() if word != label]
    return [label] * is_listed + others[: ENTRY_COUNT - is_listed]


@cache
def _list_distractors() -> list[str]:
    glosses = {row["label"] for row in read_array_index(DATA / "asl_words_hands")}
    words = sorted(gloss for gloss in glosses if gloss.isalpha() and len(gloss) > 1)
    return [*NAMES["ase"].split(), *np.random.default_rng(0).permutation(words).tolist()]


def train_left_out_model(language: str, *sources: str) -> Path:
    """Train the alphabet of `language` without `sources` once, and return its directory."""
    directory = LEFT_OUT_DIRECTORY / "-".join([language, *sources])
    if not (directory / ALPHABET_FILE).exists():
        paths = [get_model_directory("letters", language), DATA, directory]
        command = [sys.executable, "-m", "sign_perception.training.alphabet", *map(str, paths)]
        shape_steps, letter_steps = map(str, LEFT_OUT_STEPS[language])
        options = ["--shape-steps", shape_steps, "--steps", letter_steps, "--leave-out", *sources]
        subprocess.run([*command, *options], check=True, env=os.environ | ONE_THREAD)
    return directory


def make_composer(
    alphabet: Alphabet, samples: Sequence[HandShapeSample], source: str, random: np.random.Generator
) -> Composer:
    """Return a composer of the hand shapes of `source`. Other sources supply those it lacks."""
    names = {sample.name for sample in samples if sample.source == source}
    selected = [
        sample
        for sample in samples
        if not sample.far and (sample.source == source or sample.name not in names)
    ]
    bank = ShapeBank({shape: sets[:1] for shape, sets in alphabet.shapes.items()}, selected)
    sign_hands = np.concatenate([hands for _, _, hands in read_sign_hands(DATA, {"val"})])
    non_letters = select_non_letters(bank, normalize_hands(sign_hands), random)
    # Composed words keep their recorded viewpoint, so the depths have no effect.
    depth = DepthEstimator(np.pad(non_letters[:100], [(0, 0), (0, 0), (0, 1)]), random)
    poses = KeyPoseSampler(alphabet, bank, non_letters, depth, random)
    return Composer(alphabet, poses, read_letter_takes(DATA / "alphabets_keypoints"), random)


def compose_track(
    composer: Composer,
    letters: Sequence[str],
    random: np.random.Generator,
    *,
    letters_per_s: float = 1.5,
    fps: int = 30,
) -> Track:
    """Return a close-up of `letters`, with simulated tracker noise."""
    sequence = composer.compose_word(letters, Style(1 / letters_per_s, 0, 0))
    stamps_s, hands = simulate_camera(sequence.hands, fps, COMPOSED_NOISE, 0, random)
    points = np.pad(hands * COMPOSED_PALM_PX, [(0, 0), (0, 0), (0, 1)])
    return Track.from_observations(
        (Observation(stamp_s, (640, 480), None, (None, hand)), stamp_s)
        for stamp_s, hand in zip(stamps_s.tolist(), points, strict=True)
    )
