"""Single letters, digits and composed words, by people absent from training.

The first run trains one LSE model per left-out source, and keeps it in out/left-out.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from tabulate import tabulate

from benchmarks import DATA
from benchmarks.spelling_data import NAMES, compose_track, make_composer, train_left_out_model
from sign_perception.core.event import Event
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.datasets.importers.hand_shapes import HandShapeSample, read_hand_shape_samples
from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.evaluation.metrics import Proportion, format_confusion_table
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.model_store.directories import get_model_directory
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.letters.letter_scorer import NetworkLetterScorer
from sign_perception.recognition.letters.letter_scores import LetterScorer
from sign_perception.recognition.letters.photo_classifier import classify_hands
from sign_perception.recognition.recognizer import Recognizer
from sign_perception.training.letters.compose import Composer

LSE_SOURCES = ("cerrato_g", "cerrato_l", "signia", "signbridge", "traductron", "ssp")
PACES = (0.3, 1, 2, 4, 6)
"""The paces of the composed words, in letters per second."""


def classify_samples(
    scorer: LetterScorer, samples: Sequence[HandShapeSample], prefix: str
) -> list[tuple[str, Event]]:
    """Return the label and the event of each of `samples` that is a static letter of `prefix`."""
    labels = {f"{prefix}/{name}": name for name in scorer.alphabet.static_letters}
    return [
        (labels[sample.name], classify_hands(scorer, sample.readings))
        for sample in samples
        if sample.name in labels and not sample.far
    ]


def report_stills(name: str, results: Sequence[tuple[str, Event]]) -> list[tuple[str, str]]:
    """Print the scores of `results`, and return each label with its best candidate."""
    pairs = [(label, (event.alternatives or [("-", 0)])[0][0]) for label, event in results]
    top1 = Proportion(sum(label == best for label, best in pairs), len(pairs))
    right = np.mean([event.text == label for label, event in results])
    wrong = np.mean([event.text not in ("", label) for label, event in results])
    print(f"{name}: top-1 {top1}; right text {right:.1%}, wrong text {wrong:.1%}")
    return pairs


def report_lse(samples: Sequence[HandShapeSample], sources: Sequence[str]) -> None:
    all_pairs, accuracies = [], []
    for source in sources:
        scorer = NetworkLetterScorer(train_left_out_model("ssp", source))
        own = [sample for sample in samples if sample.source == source]
        pairs = report_stills(source, classify_samples(scorer, own, "lse"))
        all_pairs += pairs
        accuracies.append(np.mean([label == best for label, best in pairs]))
    print(f"mean of the sources: {np.mean(accuracies):.1%}\n{format_confusion_table(all_pairs)}")


def report_composed(recognizer: Recognizer, composer: Composer, paces: Sequence[float]) -> None:
    """Print how many composed names are exactly right, and how many give a wrong text."""
    assert recognizer.speller
    alphabet, random, rows = recognizer.speller.alphabet, np.random.default_rng(0), []
    names = NAMES[alphabet.language].split()
    for pace, fps in [(pace, fps) for pace in paces for fps in (30, 10)]:
        right_count = wrong_count = 0
        for name in names:
            letters = alphabet.split_letters(name)
            track = compose_track(composer, letters, random, letters_per_s=pace, fps=fps)
            texts = [event.word for event in recognizer.recognize_track(track) if event.word]
            right_count += texts == [name]
            wrong_count += bool({*texts} - {name})
        rows.append([pace, fps, len(names), right_count, wrong_count])
    print(tabulate(rows, ["letters a second", "fps", "composed words", "right", "wrong"], "github"))


def report_clips(language: str, mode: str, set_name: str, split: str) -> None:
    """Print how many clips of one letter or digit give exactly that as their word."""
    if (DATA / set_name / "hands.npz").exists():
        rows = read_array_tracks(DATA / set_name, lambda row: row["split"] == split)
        clips = [(row["label"], track) for row, track in rows]
    else:
        takes = [take for take in read_takes(DATA / set_name) if take.split == split]
        tracks = track_files([take.path for take in takes])
        clips = [(take.label, track) for take, track in zip(takes, tracks, strict=True)]
    recognizer, mistakes = load_recognizer(language, mode=mode), []
    for label, track in clips:
        texts = [event.word for event in recognizer.recognize_track(track) if event.word]
        mistakes += [f"{label} as {'+'.join(texts) or '-'}"] * (texts != [label])
    print(
        f"{set_name}: {Proportion(len(clips) - len(mistakes), len(clips))}; {', '.join(mistakes)}"
    )


def report_asl(split: str) -> None:
    samples = read_hand_shape_samples(DATA, [], (split,))
    by_set = defaultdict(list)
    for sample in samples:
        by_set[sample.source.rpartition("_")[0] or "dictionary"].append(sample)
    directory = get_model_directory("letters", "ase")
    for kind, path in {"letters": directory, "digits": directory / "digits"}.items():
        scorer, pairs = NetworkLetterScorer(path), []
        for name, group in by_set.items():
            if results := classify_samples(scorer, group, "asl"):
                pairs += report_stills(f"{kind}, {name}", results)
        print(format_confusion_table(pairs))
    report_clips("ase", "letters", "asl_letters_video", split)
    report_clips("ase", "digits", "asl_digits_hands", split)
    source = "massey_hand4" if split == "test" else "webcam_01"
    alphabet = Alphabet.read_directory(directory)
    samples += read_hand_shape_samples(DATA, [], ("train",))
    composer = make_composer(alphabet, samples, source, np.random.default_rng(0))
    report_composed(load_recognizer(mode="letters"), composer, PACES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="score the test signers, not val")
    parser.add_argument("--lse", nargs="*", metavar="SOURCE", help="leave out each LSE source")
    args = parser.parse_args()
    if args.lse is not None:
        report_lse(read_hand_shape_samples(DATA, []), args.lse or LSE_SOURCES)
        return
    report_asl("test" if args.test else "val")
    if args.test:
        report_clips("ssp", "letters", "moving_letters_video", "test")


if __name__ == "__main__":
    main()
