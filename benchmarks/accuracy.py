"""Words by dictionary signers, and silence on other input, for people absent from training."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks import DATA
from sign_perception.core.track import Track
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.datasets.takes import Take, read_array_index, read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.evaluation.metrics import (
    LabelledEvents,
    Proportion,
    compute_precision,
    compute_recall,
    compute_text_rate,
    compute_top_k,
    get_top_ranking,
)
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.recognizer import Recognizer
from sign_perception.training.words.ase_sources import (
    GESTURES_LIKE_SIGNS,
    list_foreign_words,
    list_negative_videos,
)
from sign_perception.training.words.examples import segment_postures

MAX_DELAY_S = 0.4
SPLIT = "test"
"""Members of the shipped ensemble were trained on every other split."""


def recognize_tracks(
    recognizer: Recognizer, tracks: Iterable[tuple[str, Track]]
) -> list[LabelledEvents]:
    return [(label, recognizer.recognize_track(track)) for label, track in tracks]


def recognize_takes(recognizer: Recognizer, takes: Sequence[Take]) -> list[LabelledEvents]:
    """Return the events of `takes`, as `Pipeline` gives them but with the tracks cached."""
    tracks = track_files([take.path for take in takes])
    return recognize_tracks(recognizer, zip((take.label for take in takes), tracks, strict=True))


def format_scores(results: Sequence[LabelledEvents]) -> str:
    return (
        f"top-1 {compute_top_k(results, 1)}; recall {compute_recall(results)}; "
        f"precision {compute_precision(results)}"
    )


def read_test_takes(name: str) -> list[Take]:
    return [take for take in read_takes(DATA / name) if take.split == SPLIT]


def measure_delays_s(recognizer: Recognizer, takes: Sequence[Take]) -> list[float]:
    """Return the time from each sign's end to its text. Each clip's last frame is repeated."""
    delays_s = []
    for track in track_files([take.path for take in takes]):
        frames = track.decode_observations()
        last, end_s = frames[-1]
        stamps_s = end_s + np.arange(1, 60) / 30
        frames += [(last and replace(last, stamp_s=stamp_s), stamp_s) for stamp_s in stamps_s]
        for observation, stamp_s in frames:
            events = recognizer.add_observation(observation, stamp_s)
            delays_s += [stamp_s - event.end for event in events if event.word]
        recognizer.flush_stream()
    return delays_s


def report_videos(model: str | None) -> None:
    all_words = sorted({take.label for take in read_takes(DATA / "asl_words_video")})
    takes, default = read_test_takes("asl_words_video"), load_recognizer(model=model)
    results = recognize_takes(load_recognizer(model=model, vocabulary=all_words), takes)
    print(f"100 words: {format_scores(results)}")
    takes += read_test_takes("asl_other_words_video")
    known = [take for take in takes if take.label in default.models.active_words]
    print(f"default words: {format_scores(recognize_takes(default, known))}")
    reader = default.models.word_reader
    assert reader
    others = [
        take for take in takes if set(reader.find_sign_labels(take.label)).isdisjoint(reader.words)
    ]
    print(f"text from other ASL words: {compute_text_rate(recognize_takes(default, others))}")
    yes_no = load_recognizer(model=model, mode="words", vocabulary="yes,no")
    answers = [take for take in takes if take.label in ("yes", "no")]
    print(f"yes,no: {format_scores(recognize_takes(yes_no, answers))}")
    results = recognize_takes(yes_no, [take for take in takes if take not in answers])
    print(f"yes,no, text from other words: {compute_text_rate(results)}")
    delays_s = measure_delays_s(default, known)
    in_time = Proportion(sum(delay_s <= MAX_DELAY_S for delay_s in delays_s), len(delays_s))
    print(f"text within {MAX_DELAY_S} s: {in_time}; median {np.median(delays_s):.2f} s")


def report_negatives(model: str | None) -> None:
    recognizer, words = load_recognizer(model=model), list_foreign_words(DATA, SPLIT)
    foreign = read_array_tracks(DATA / "isl_words_keypoints", lambda row: row["label"] in words)
    tracks = [(row["label"], track) for row, track in foreign][::2]
    results = recognize_tracks(recognizer, tracks)
    print(f"text from Indian signs: {compute_text_rate(results)}")
    print("  ", sorted((label, e.word) for label, events in results for e in events if e.word))
    gestures = read_test_takes("robot_gestures_video")
    paths_by_kind = {
        "fluent sentences": list_negative_videos(DATA, "asl_sentence", SPLIT),
        "talking": list_negative_videos(DATA, "talking", SPLIT),
        "gestures": [take.path for take in gestures if take.label not in GESTURES_LIKE_SIGNS],
        "waves": [take.path for take in gestures if take.label == "greeting"],
    }
    for kind, paths in paths_by_kind.items():
        videos = track_files(paths)
        results = recognize_tracks(recognizer, zip((p.stem for p in paths), videos, strict=True))
        texts = [(name, event.word) for name, events in results for event in events if event.word]
        minutes = sum(track.duration_s for track in videos) / 60
        print(f"{kind}: {len(texts)} words in {len(paths)} clips of {minutes:.1f} min: {texts}")


def report_hands(model: str | None) -> None:
    """Score `asl_words_hands`, with the face positions and sides estimated as for training."""
    from sign_perception.training.words.ase_data import load_hand_postures

    clips = [
        (row["label"], segments)
        for rows, postures in load_hand_postures(DATA, [SPLIT])
        for segments in [segment_postures(postures)]
        for row in rows
    ]
    ranks = {row["label"]: int(row["rank"]) for row in read_array_index(DATA / "asl_words_hands")}
    for size in (None, 100, 300, 2000):
        words = size and [word for word, rank in ranks.items() if rank < size and len(word) > 1]
        reader = load_recognizer(
            model=model, mode="words", vocabulary=words or None
        ).models.word_reader
        assert reader
        results = [
            (label, [reader.classify_segment(segment) for segment in segments])
            for label, segments in clips
            if label in reader.words
        ]
        with_synonyms = [
            get_top_ranking(events)[0][0] in reader.find_sign_labels(label)
            for label, events in results
            if events
        ]
        print(f"hands only, {len(reader.words)} words: {format_scores(results)}")
        print(f"  top-1 counting synonyms {Proportion(sum(with_synonyms), len(results))}")


def main() -> None:
    reports = {"videos": report_videos, "negatives": report_negatives, "hands": report_hands}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=reports, action="append", help="run only this report")
    parser.add_argument("--model", help="a model directory other than the shipped one")
    args = parser.parse_args()
    for name in args.only or reports:
        reports[name](args.model)


if __name__ == "__main__":
    main()
