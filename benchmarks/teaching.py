"""Words taught from one or three takes: 50 Indian words, which the embedding was not trained on."""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from benchmarks import DATA
from benchmarks.accuracy import format_scores, read_test_takes
from sign_perception.core.track import Track
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.datasets.tables import Row
from sign_perception.datasets.track_cache import track_files
from sign_perception.evaluation.metrics import LabelledEvents, compute_text_rate
from sign_perception.features.segment import Segment
from sign_perception.features.segmenter import segment_track, select_main_segment
from sign_perception.model_store.directories import WORDS_NETWORK_FILE, get_model_directory
from sign_perception.pipeline.loader import DEFAULT_CONFIG
from sign_perception.recognition.taught.taught_words import EMBEDDING_LANGUAGE, TaughtWordScorer
from sign_perception.recognition.words.sign_decoder import SignDecoder
from sign_perception.recognition.words.word_network import WordNetwork
from sign_perception.recognition.words.word_reader import WordReader


class Clip(NamedTuple):
    row: Row
    segments: list[Segment]


def segment_clip(row: Row, track: Track) -> Clip:
    return Clip(row, segment_track(track, impute_hands=True))


def draw_takes(clips: Sequence[Clip], count: int, rng: random.Random) -> list[Clip]:
    """Return one clip from each of `count` take groups of each word. None is a test clip."""
    groups: dict[str, dict[str, list[Clip]]] = defaultdict(lambda: defaultdict(list))
    for clip in clips:
        if clip.row["official_split"] != "test" and clip.segments:
            groups[clip.row["label"]][clip.row["take_group"]].append(clip)
    return [
        rng.choice(group)
        for by_group in groups.values()
        for group in rng.sample(list(by_group.values()), count)
    ]


def recognize_clips(
    network: WordNetwork, takes: Sequence[Clip], clips: Sequence[Clip]
) -> list[LabelledEvents]:
    """Teach `takes` in a language that has no word model, and return the events of `clips`."""
    reader = WordReader(None, lambda _: TaughtWordScorer(network, None, DEFAULT_CONFIG.taught))
    for row, segments in takes:
        reader.add_example(row["label"], select_main_segment(segments) or segments[0])
    results: list[LabelledEvents] = []
    for row, segments in clips:
        decoder = SignDecoder(DEFAULT_CONFIG.words)
        signs = (sign for segment in segments for sign in decoder.decode_segment(segment, reader))
        results.append((row["label"], [event for event, _ in signs]))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="score the set's test clips")
    parser.add_argument("--draws", type=int, default=3)
    args = parser.parse_args()
    network = WordNetwork(get_model_directory("words", EMBEDDING_LANGUAGE) / WORDS_NETWORK_FILE)
    clips = [segment_clip(*take) for take in read_array_tracks(DATA / "isl_words_keypoints")]
    scored = [clip for clip in clips if (clip.row["official_split"] == "test") == args.test]
    labels = sorted({clip.row["label"] for clip in clips})
    paths = [take.path for take in read_test_takes("robot_gestures_video")][::3]
    gestures = [segment_clip({"label": ""}, track) for track in track_files(paths)]
    for count in (1, 3):
        taught, untaught, non_signs = [], [], []
        for rng in map(random.Random, range(args.draws)):
            takes = draw_takes(clips, count, rng)
            used_groups = {take.row["take_group"] for take in takes}
            tests = [clip for clip in scored if clip.row["take_group"] not in used_groups]
            taught += recognize_clips(network, takes, tests)
            half = rng.sample(labels, len(labels) // 2)
            takes = [take for take in takes if take.row["label"] in half]
            others = [clip for clip in scored if clip.row["label"] not in half]
            untaught += recognize_clips(network, takes, others)
            non_signs += recognize_clips(network, takes, gestures)
        print(f"50 words from {count} takes: {format_scores(taught)}")
        print(f"  25 words taught, text from the other 25: {compute_text_rate(untaught)}")
        print(f"  text from gestures: {compute_text_rate(non_signs)}")


if __name__ == "__main__":
    main()
