"""Answers to questions and presence, for signers absent from training, at 320x240 and 10 fps."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks import DATA
from benchmarks.conditions import simulate_slow_camera
from benchmarks.footage import Footage
from benchmarks.track_cache import load_cached_track
from sign_perception.core.track import Track
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.datasets.takes import Take, read_takes
from sign_perception.dialogue.presence import PresenceMonitor
from sign_perception.dialogue.question_manager import QuestionManager
from sign_perception.evaluation.metrics import Proportion
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.sources.frames import Frame
from sign_perception.tracking.tracker import Tracker

FPS = 10
HOLD_S = 2.0
"""The last frame of a clip is repeated for this long, since a live stream does not end."""
YES_NO = ["yes", "no"]
OTHER_TAKE_STEP = 6
"""The learners' other words far outnumber "yes" and "no", so only a sample is used."""


class Outcome(NamedTuple):
    label: str
    text: str
    delay_s: float
    """From the end of the sign to the answer, in stream time."""


def read_frames(take: Take) -> list[Frame]:
    clip = Footage(take.path)
    return simulate_slow_camera(FPS, clip, clip, np.random.default_rng(0))


def track_take(take: Take) -> Track:
    return load_cached_track("dialogue", take.path.stem, lambda: read_frames(take))


def ask_question(manager: QuestionManager, choices: list[str], label: str, track: Track) -> Outcome:
    assert manager.recognizer
    manager.recognizer.flush_stream()
    manager.presence.reset_stream()
    manager.handle_request(json.dumps({"id": "q", "choices": choices}))
    manager.take_answers()
    frames = track.decode_observations()
    last_observation, end_s = frames[-1]
    for time_s in (end_s + np.arange(1, HOLD_S * FPS + 1) / FPS).tolist():
        frames.append((last_observation and replace(last_observation, stamp_s=time_s), time_s))
    for observation, time_s in frames:
        manager.presence.add_observation(observation, time_s)
        manager.add_events(events := manager.recognizer.add_observation(observation, time_s))
        for answer in manager.take_answers():
            return Outcome(label, answer.text, time_s - events[-1].end if events else np.nan)
    return Outcome(label, "", np.nan)


def report_outcomes(name: str, outcomes: Sequence[Outcome]) -> None:
    right_count = sum(outcome.text == outcome.label for outcome in outcomes)
    wrong_count = sum(outcome.text not in ("", outcome.label) for outcome in outcomes)
    print(f"{name}\n  wrong {Proportion(wrong_count, len(outcomes))}", flush=True)
    if right_count:
        delays_s = np.array([o.delay_s for o in outcomes if o.text == o.label])
        prompt = Proportion(int((delays_s <= 0.5).sum()), right_count)
        print(f"  right {Proportion(right_count, len(outcomes))}")
        print(f"  within 0.5 s {prompt}; median {np.median(delays_s):.2f} s")


def measure_answers(name: str, clips: Sequence[tuple[str, Track]], words: list[str]) -> None:
    """Ask yes or no, and one of five: the clip's word, or another, and four more of `words`."""
    manager, rng = QuestionManager(lambda: 1.0), np.random.default_rng(0)
    manager.recognizer = load_recognizer()
    reader = manager.recognizer.models.word_reader
    assert reader
    outcomes: dict[str, list[Outcome]] = {}
    for label, track in clips:
        synonyms = reader.find_sign_labels(label)
        others = rng.permutation([word for word in words if word not in synonyms]).tolist()
        is_yes_no = set(synonyms) & set(YES_NO)
        questions = {"yes or no" + ("" if is_yes_no else ", unrelated sign"): YES_NO}
        questions["five choices, unrelated sign"] = others[:5]
        if synonyms:
            questions["five choices"] = [label, *others[5:9]]
        for kind, choices in questions.items():
            outcomes.setdefault(kind, []).append(ask_question(manager, choices, label, track))
    for kind in sorted(outcomes):
        report_outcomes(f"{name}: {kind}", outcomes[kind])


def measure_presence(takes: Sequence[Take]) -> None:
    """Cut from an empty wall to a clip and back, and time the two changes of presence."""
    delays_s = []
    for take in takes:
        images = [rgb for rgb, _ in read_frames(take)]
        wall = [images[0][:, :1].repeat(images[0].shape[1], axis=1)] * 3 * FPS
        tracker, monitor, is_present = Tracker(), PresenceMonitor(), []
        for index, rgb in enumerate(wall + images + wall):
            monitor.add_observation(tracker.track(rgb, index / FPS), index / FPS)
            is_present.append(monitor.signer_id is not None)
        arrival = [*is_present[len(wall) :], True].index(True)
        departure = [*is_present[len(wall) + len(images) :], False].index(False)
        delays_s.append((arrival / FPS, departure / FPS))
    for name, values_s in zip(("arrival", "departure"), np.transpose(delays_s), strict=True):
        print(f"{name}: median {np.median(values_s)} s, maximum {values_s.max()} s of {len(takes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("val", "test"), default="val")
    parser.add_argument(
        "--presence", action="store_true", help="time arrival and departure instead"
    )
    args = parser.parse_args()
    split = args.split
    all_takes = read_takes(DATA / "asl_words_video")
    words = sorted({take.label for take in all_takes})
    takes = [take for take in all_takes if take.split == split]
    if args.presence:
        measure_presence(list({take.signer: take for take in takes}.values()))
        return
    measure_answers("dictionary", [(take.label, track_take(take)) for take in takes], words)
    learners = read_array_tracks(
        DATA / "asl_learners_keypoints", lambda row: (row["split"], row["kind"]) == (split, "word")
    )
    clips = [
        (row["label"], track)
        for index, (row, track) in enumerate(learners)
        if row["label"] in YES_NO or index % OTHER_TAKE_STEP == 0
    ]
    measure_answers("learners", clips, words)


if __name__ == "__main__":
    main()
