"""The tracking quality of a take, and the extraction of its sign."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from statistics import median

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import NO_SIGN
from sign_perception.core.observation import SMALL_HAND_PX
from sign_perception.core.track import Track
from sign_perception.datasets.screening import TrackArrays
from sign_perception.datasets.takes import ErrorHandler, Take
from sign_perception.features.letter_take import LetterTake
from sign_perception.features.segment import Segment
from sign_perception.features.segmenter import segment_track
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.model_store.taught_examples import extract_letter, extract_word

MIN_BODY_FRAME_FRACTION = 0.5


@dataclass(frozen=True)
class TakeQuality:
    duration_s: float
    hand_frame_fraction: float
    """The fraction of the frames in which a hand is detected."""
    hand_size_px: float
    """The median size of the larger hand."""
    problem: str
    """Why the take cannot be used, or an empty string."""


def assess_take(track: Track, label: str, *, is_letter: bool) -> TakeQuality:
    arrays = TrackArrays(track)
    sizes_px, frame_count = arrays.compute_hand_sizes_px().tolist(), max(len(track.stamps_s), 1)
    hand_size_px = median(sizes_px or [0.0])
    if label == NO_SIGN:
        problem = ""
    elif not sizes_px:
        problem = "no hands are seen: bring them into the image, or come closer"
    elif hand_size_px < SMALL_HAND_PX:
        problem = (
            f"the hands are too small ({hand_size_px:.0f} pixels, and {SMALL_HAND_PX} are "
            "needed): come closer, or raise the camera's resolution"
        )
    elif not is_letter and arrays.has_body.sum() < MIN_BODY_FRAME_FRACTION * frame_count:
        problem = "a word needs the face and the shoulders in the image"
    elif not is_letter and arrays.has_clear_word():
        problem = ""
    else:
        problem = _find_sign_problem(track, is_letter=is_letter)
    return TakeQuality(track.duration_s, len(sizes_px) / frame_count, hand_size_px, problem)


def extract_signs(
    tracked_takes: Iterable[tuple[Take, Track]],
    alphabet: Alphabet | None,
    on_error: ErrorHandler,
    *,
    impute_hands: bool,
) -> Iterator[tuple[Take, Track, Segment | LetterTake]]:
    """Yield the word or the letter of each take, and every segment of a `(none)` take."""
    letters: Collection[str] = alphabet.letters if alphabet else ()
    for take, track in tracked_takes:
        try:
            if take.label == NO_SIGN:
                segments = segment_track(track, impute_hands=impute_hands)
                yield from ((take, track, segment) for segment in segments)
            elif take.is_letter(letters):
                is_dynamic = take.moves
                if is_dynamic is None and alphabet and take.label in letters:
                    is_dynamic = take.label not in alphabet.static_letters
                yield take, track, extract_letter(track, is_dynamic)
            else:
                yield take, track, extract_word(track, impute_hands=impute_hands)
        except SignPerceptionError as error:
            on_error(SignPerceptionError(f"{take.path}: {error}"))


def _find_sign_problem(track: Track, *, is_letter: bool) -> str:
    try:
        sign = extract_letter(track, None) if is_letter else extract_word(track)
    except SignPerceptionError as error:
        return str(error)
    if isinstance(sign, Segment) and sign.is_imputed:
        return "the hands are lost for most of the sign: add light, or come closer"
    return ""
