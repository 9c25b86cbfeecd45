"""Words by beginners at their own webcams and by PopSign's signers, streamed from keypoints."""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks import DATA
from benchmarks.accuracy import SPLIT, format_scores, recognize_tracks
from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import Observation
from sign_perception.core.topology import BODY_POINTS
from sign_perception.core.track import Track
from sign_perception.datasets.importers.arrays import read_array_tracks
from sign_perception.evaluation.metrics import LabelledEvents, compute_recall, compute_text_rate
from sign_perception.pipeline.loader import load_recognizer

MIRRORED_BODY = [0, 4, 5, 6, 1, 2, 3, *np.arange(7, BODY_POINTS).reshape(-1, 2)[:, ::-1].flat]
"""For each point of the body, the index of the same point on the other side."""
SMALL_IMAGE_NOISE_PX = 2.0
"""At the imported height of 480, which is one pixel at 320x240."""


def mirror_track(track: Track) -> Track:
    def mirror_observation(observation: Observation) -> Observation:
        def flip(points: FloatArray | None) -> FloatArray | None:
            return None if points is None else points * (-1, 1, 1) + (observation.size_px[0], 0, 0)

        body = None if observation.body is None else flip(observation.body[MIRRORED_BODY])
        return replace(
            observation,
            body=body,
            hands=(flip(observation.right_hand), flip(observation.left_hand)),
        )

    frames = track.decode_observations()
    return Track.from_observations((o and mirror_observation(o), stamp_s) for o, stamp_s in frames)


def simulate_small_camera(track: Track) -> Track:
    """Return `track` at 10 fps with keypoint noise. The sets have no video to shrink."""
    stamps_s = np.arange(0, track.duration_s + 1e-6, 0.1)
    indices = abs(track.stamps_s - stamps_s[:, None]).argmin(axis=1)
    tables = track.tables[indices]
    noise = np.random.default_rng(0).normal(0, SMALL_IMAGE_NOISE_PX, tables[:, 1:, :2].shape)
    tables[:, 1:, :2] += noise / np.sqrt(2)
    return Track(stamps_s, tables)


CONDITIONS: dict[str, Callable[[Track], Track]] = {
    "as recorded": lambda track: track,
    "mirrored": mirror_track,
    "320x240 at 10 fps": simulate_small_camera,
    "half speed": lambda track: Track(2 * track.stamps_s, track.tables),
}


def print_recall_by(column: str, keys: list[str], results: list[LabelledEvents]) -> None:
    groups = defaultdict(list)
    for key, result in zip(keys, results, strict=True):
        groups[key].append(result)
    recalls = {key: compute_recall(group) for key, group in sorted(groups.items())}
    mean = np.mean([hits / total for hits, total in recalls.values()])
    cells = ", ".join(f"{key} {hits}/{total}" for key, (hits, total) in recalls.items())
    print(f"  recall by {column}, mean {mean:.1%}: {cells}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a model directory other than the shipped one")
    parser.add_argument("--condition", choices=CONDITIONS, action="append")
    args = parser.parse_args()
    default = load_recognizer(model=args.model)
    yes_no = load_recognizer(model=args.model, mode="words", vocabulary="yes,no")
    for name in ("asl_learners_keypoints", "asl_popsign_keypoints"):
        takes = list(
            read_array_tracks(
                DATA / name, lambda row: (row["split"], row["kind"]) == (SPLIT, "word")
            )
        )
        for condition in args.condition or CONDITIONS:
            tracks = [(row["label"], CONDITIONS[condition](track)) for row, track in takes]
            known = [
                n for n, (label, _) in enumerate(tracks) if label in default.models.active_words
            ]
            results = recognize_tracks(default, (tracks[index] for index in known))
            print(f"{name}, {condition}: {format_scores(results)}")
            if condition == "as recorded":
                for column in ("label", "signer", "has_pose"):
                    print_recall_by(column, [takes[n][0].get(column, "1") for n in known], results)
                print(
                    "  wrong:",
                    sorted((a, e.word) for a, b in results for e in b if e.word not in (a, "")),
                )
            if condition in ("as recorded", "320x240 at 10 fps"):
                results = recognize_tracks(yes_no, tracks)
                if answers := [result for result in results if result[0] in ("yes", "no")]:
                    print(f"  yes,no: {format_scores(answers)}")
                others = [result for result in results if result[0] not in ("yes", "no")]
                print(f"  yes,no, text from other words: {compute_text_rate(others)}")


if __name__ == "__main__":
    main()
