"""Word accuracy under the composed conditions of a real room."""

import argparse
from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed

from benchmarks import DATA
from benchmarks.conditions import CONDITIONS, FROZEN, join_signs
from benchmarks.footage import Footage
from benchmarks.track_cache import THOROUGH, load_cached_track
from sign_perception.core.track import Track
from sign_perception.datasets.content_hash import compute_content_hash
from sign_perception.datasets.takes import Take, read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.evaluation.metrics import (
    Proportion,
    compute_edit_distance,
    compute_precision,
    compute_recall,
    compute_text_rate,
    compute_top_k,
)
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.recognizer import Recognizer
from sign_perception.sources.frames import Frame
from sign_perception.sources.selection import open_source

SENTENCES, LETTERS = "sentences", "letters"
SENTENCE_SIGN_COUNT = 4


def track_under_condition(condition: str, take: Take, all_takes: Sequence[Take]) -> Track:
    random = np.random.default_rng(int(take.path.stem))
    indices = [index for index, other in enumerate(all_takes) if other.signer != take.signer]
    clips = Footage(take.path), Footage(all_takes[random.choice(indices)].path)
    compose_frames = CONDITIONS["plain" if condition == THOROUGH else condition]
    return load_cached_track(condition, take.path.stem, lambda: compose_frames(*clips, random))


def track_sentence(takes: Sequence[Take]) -> Track:
    key = "-".join(take.path.stem for take in takes)
    return load_cached_track(
        SENTENCES, key, lambda: join_signs([Footage(take.path) for take in takes])
    )


def group_sentences(takes: Sequence[Take]) -> list[list[Take]]:
    """Return groups of two to `SENTENCE_SIGN_COUNT` takes of one signer, in a seeded order."""
    shuffled = [takes[index] for index in np.random.default_rng(0).permutation(len(takes))]
    groups = []
    for signer in sorted({take.signer for take in takes}):
        signer_takes = [take for take in shuffled if take.signer == signer]
        starts = range(0, len(signer_takes), SENTENCE_SIGN_COUNT)
        groups += [signer_takes[start : start + SENTENCE_SIGN_COUNT] for start in starts]
    return [group for group in groups if len(group) > 1]


def score_sentences(takes: list[Take], recognizer: Recognizer, pool: Parallel) -> str:
    groups, error_count, word_count, wrong_count = group_sentences(takes), 0, 0, 0
    for group, track in zip(groups, pool(map(delayed(track_sentence), groups)), strict=True):
        words = [event.word for event in recognizer.recognize_track(track) if event.word]
        labels = [take.label for take in group]
        error_count += compute_edit_distance(labels, words)
        word_count += len(words)
        wrong_count += sum(word not in labels for word in words)
    sign_count = sum(map(len, groups))
    return (
        f"error rate {error_count / sign_count:.1%} of {sign_count}; "
        f"{wrong_count} of {word_count} words are wrong"
    )


def score_condition(
    condition: str, takes: list[Take], all_takes: list[Take], recognizer: Recognizer, pool: Parallel
) -> str:
    tracks = pool(delayed(track_under_condition)(condition, take, all_takes) for take in takes)
    clips = [
        (take.label, recognizer.recognize_track(track))
        for take, track in zip(takes, tracks, strict=True)
    ]
    if condition == FROZEN:
        return f"text {compute_text_rate(clips)}"
    return (
        f"top-1 {compute_top_k(clips, 1)}, precision {compute_precision(clips)}, "
        f"recall {compute_recall(clips)}"
    )


def track_letter(take: Take, condition: str) -> Track:
    """Track a video, or a photo that is repeated for one second."""

    def build_frames() -> list[Frame]:
        frames = list(open_source(str(take.path)).frames)
        return frames if len(frames) > 1 else [Frame(frames[0].rgb, n / 10) for n in range(10)]

    return load_cached_track(condition, compute_content_hash(take.path), build_frames)


def score_letters(pool: Parallel) -> str:
    lines = []
    for name, language in (("moving_letters_video", "ssp"), ("asl_letters_photos", "ase")):
        recognizer = load_recognizer(language, mode="letters")
        takes = [take for take in read_takes(DATA / name) if take.split == "test"]
        takes = [take for take in takes if take.label not in ("j", "z")]
        for condition in (LETTERS, THOROUGH):
            tracks = pool(delayed(track_letter)(take, condition) for take in takes)
            correct_count = sum(
                [event.text for event in events if event.kind == "letter"] == [take.label]
                for take, events in zip(takes, map(recognizer.recognize_track, tracks), strict=True)
            )
            lines.append(f"\n  {name}, {condition}: {Proportion(correct_count, len(takes))}")
    return "".join(lines)


def main() -> None:
    names = [*CONDITIONS, SENTENCES, THOROUGH, LETTERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("val", "test"), default="val")
    parser.add_argument("--model", help="a model directory other than the shipped one")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth clip")
    parser.add_argument("--jobs", type=int, default=-1, help="worker processes; -1 is one a core")
    args = parser.parse_args()
    dataset = read_takes(DATA / "asl_words_video")
    split_takes = [take for take in dataset if take.split == args.split]
    takes = split_takes[:: args.every]
    track_files([take.path for take in split_takes])
    recognizer = load_recognizer(model=args.model, vocabulary={take.label for take in dataset})
    with Parallel(n_jobs=args.jobs) as pool:
        for name in args.only:
            if name == LETTERS:
                result = score_letters(pool)
            elif name == SENTENCES:
                result = score_sentences(takes, recognizer, pool)
            else:
                result = score_condition(name, takes, split_takes, recognizer, pool)
            print(f"{name}: {result}", flush=True)


if __name__ == "__main__":
    main()
