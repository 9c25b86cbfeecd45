"""The detector's AP50 on the signers of `asl_words_video` that it was not trained on."""

from typing import Any

from benchmarks.papers import read_curve, train_once
from benchmarks.papers.words import ASL
from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files
from sign_perception.papers.box_tracker import BoxDetector
from sign_perception.training.papers.boxed_images import extract_boxed_images, label_frames
from sign_perception.training.papers.detector_metrics import (
    compute_class_precisions,
    match_detections,
)

FRAMES_PER_TAKE = 6


def score_detector() -> dict[str, Any]:
    directory = train_once("detector", ASL, "--architecture", "centernet")
    detector = BoxDetector(directory)
    results: dict[str, Any] = {"curve": read_curve(directory, "detector")}
    for split in ("val", "test"):
        paths = [take.path for take in read_takes(ASL) if take.split == split]
        images = [
            image
            for path, track in zip(paths, track_files(paths), strict=True)
            for image in extract_boxed_images(path, label_frames(track, FRAMES_PER_TAKE))
        ]
        precisions = compute_class_precisions(match_detections(detector.detect_boxes, images))
        results[split] = {"frames": len(images), **precisions}
    return results
