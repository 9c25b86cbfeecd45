"""Real spelled words through the recognizer, at default settings, by signers absent from training.

The first run trains the cross-validation models, and keeps them in out/left-out.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tabulate import tabulate

from benchmarks.spelling_data import (
    FOLDS,
    SpelledWord,
    convert_to_pepper,
    list_entries,
    read_real_words,
    train_left_out_model,
)
from sign_perception.core.event import Event
from sign_perception.features.spelling_hand import get_raised_hands
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.recognizer import Recognizer

COLUMNS = ("right", "wrong text", "listed: right", "listed: wrong entry", "unlisted: matched")
LARGE_LIST_SIZES = (1000, 10_000)


def recognize_word(recognizer: Recognizer, word: SpelledWord, entries: list[str]) -> list[Event]:
    """Return the events of `word` that carry a text for `sign_text`."""
    recognizer.update_settings(expected_words=entries)
    return [event for event in recognizer.recognize_track(word.track) if event.word]


def score_word(recognizer: Recognizer, word: SpelledWord, *, verbose: bool) -> list[bool]:
    """Return one outcome per item of `COLUMNS`."""
    label = word.label
    texts = [event.word for event in recognize_word(recognizer, word, [])]
    listed, unlisted = (
        [event.matched for event in recognize_word(recognizer, word, entries) if event.matched]
        for entries in (list_entries(label, is_listed=True), list_entries(label, is_listed=False))
    )
    if verbose and (texts != [label] or listed != [label] or unlisted):
        print(f"{word.signer} {label}: {texts}, listed {listed}, unlisted {unlisted}")
    is_wrong, is_wrong_entry = bool({*texts} - {label}), bool({*listed} - {label})
    return [texts == [label], is_wrong, listed == [label], is_wrong_entry, bool(unlisted)]


def report_accuracy(
    splits: Sequence[tuple[Path | None, list[SpelledWord]]], mode: str, *, verbose: bool
) -> None:
    outcomes = defaultdict(list)
    for model, words in splits:
        recognizer = load_recognizer(mode=mode, model=model)
        for word in words:
            outcomes[word.group].append(score_word(recognizer, word, verbose=verbose))
    rows = [[group, len(rows), *np.sum(rows, axis=0)] for group, rows in outcomes.items()]
    print(tabulate(rows, [f"mode {mode}", "words", *COLUMNS], "github"), end="\n\n")


def report_delay(words: Sequence[SpelledWord]) -> None:
    """Print the stream time from the last frame with a raised hand to the word."""
    recognizer, delays_s = load_recognizer(), []
    for word in words:
        frames, raised_s = word.track.decode_observations(), 0.0
        frames += [(None, frames[-1][1] + index / 30) for index in range(1, 45)]
        for observation, stamp_s in frames:
            raised_s = stamp_s if get_raised_hands(observation) else raised_s
            events = recognizer.add_observation(observation, stamp_s)
            delays_s += [stamp_s - raised_s for event in events if event.kind == "spelled"]
        recognizer.flush_stream()
    print(
        f"text after the hand drops: median {np.median(delays_s):.2f} s, max {max(delays_s):.2f} s"
    )


def report_cost(words: Sequence[SpelledWord]) -> None:
    """Print the CPU time of the speller, networks included, per frame."""
    recognizer, random = load_recognizer(mode="letters"), np.random.default_rng(0)
    streams = [word.track.decode_observations() for word in words]
    for size in (0, *LARGE_LIST_SIZES):
        entries = ["".join(random.choice([*"etaoinshrdlucmfwypvbgk"], 7)) for _ in range(size)]
        recognizer.update_settings(expected_words=entries)
        start_s = time.process_time()
        for word, frames in zip(words, streams, strict=True):
            recognizer.recognize_track(word.track, frames)
        frame_ms = 1000 * (time.process_time() - start_s) / sum(map(len, streams))
        print(f"{size} expected words: {frame_ms:.2f} ms of CPU per frame")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="score the test signers instead")
    parser.add_argument("--pepper", action="store_true", help="at 320x240 and 10 fps")
    parser.add_argument("--verbose", action="store_true", help="print each mistake")
    parser.add_argument("--modes", nargs="+", default=["auto", "letters"])
    args = parser.parse_args()
    splits: list[tuple[Path | None, list[SpelledWord]]] = [
        (None, read_real_words({"test" if args.test else "val"}))
    ]
    if not args.test:
        splits += [
            (train_left_out_model("ase", *fold), read_real_words((), fold)) for fold in FOLDS
        ]
    if args.pepper:
        splits = [(model, [*map(convert_to_pepper, words)]) for model, words in splits]
    for mode in args.modes:
        report_accuracy(splits, mode, verbose=args.verbose)
    report_delay(splits[0][1])
    report_cost(splits[0][1])


if __name__ == "__main__":
    main()
