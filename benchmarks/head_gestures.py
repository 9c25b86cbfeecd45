"""A trial of head nods and shakes as answers. The product does not include this detector."""

from itertools import product

import numpy as np

from benchmarks import DATA
from sign_perception.core.arrays import FloatArray
from sign_perception.core.observation import compute_body_unit_px
from sign_perception.core.topology import NOSE, SHOULDERS, WRISTS
from sign_perception.core.track import Track
from sign_perception.datasets.tables import read_table
from sign_perception.datasets.track_cache import track_files

FPS = 10
WINDOW_FRAMES = 16
MIN_AXIS_RATIO = 1.5
LOWERED_WRIST_Y = 0.9
"""In body units below the shoulders."""


def extract_signals(track: Track) -> FloatArray:
    """Return (T, 3) at `FPS`: the nose's x and y and the higher wrist's y, from the shoulders."""
    frames = track.decode_observations()
    rows = []
    for time_s in np.arange(track.stamps_s[0], track.stamps_s[-1], 1 / FPS):
        observation, _ = frames[abs(track.stamps_s - time_s).argmin()]
        if observation and observation.body is not None:
            body = observation.body[:, :2]
            points = (body - body[list(SHOULDERS)].mean(axis=0)) / compute_body_unit_px(body)
            rows.append([*points[NOSE], points[list(WRISTS), 1].min()])
    return np.reshape(rows, (-1, 3))


def count_strokes(values: FloatArray, amplitude: float) -> int:
    """Return the number of alternating movements that are longer than `amplitude`."""
    count, direction, low, high = 0, 0, values[0], values[0]
    for value in values:
        low, high = min(low, value), max(high, value)
        if direction <= 0 and value - low > amplitude:
            count, direction, high = count + 1, 1, value
        elif direction >= 0 and high - value > amplitude:
            count, direction, low = count + 1, -1, value
    return count


def detect_gesture(signals: FloatArray, strokes: int, amplitude: float, hands_down: bool) -> str:
    for end in range(WINDOW_FRAMES // 2, len(signals) + 1):
        window = signals[max(end - WINDOW_FRAMES, 0) : end]
        if hands_down and window[:, 2].min() < LOWERED_WRIST_Y:
            continue
        ranges = np.ptp(window, axis=0)
        for axis, answer in enumerate(("no", "yes")):
            is_dominant = ranges[axis] > MIN_AXIS_RATIO * ranges[1 - axis]
            if is_dominant and count_strokes(window[:, axis], amplitude) >= strokes:
                return answer
    return ""


def load_clips(name: str, column: str, values: set[str]) -> list[tuple[str, FloatArray]]:
    rows = [
        row for row in read_table(DATA / name / "index.csv", ()).values() if row[column] in values
    ]
    tracks = track_files([DATA / name / row["path"] for row in rows])
    return [(row["label"], extract_signals(t)) for row, t in zip(rows, tracks, strict=True)]


def main() -> None:
    idle = load_clips("robot_gestures_video", "label", {"static", "random"})
    sentences = load_clips("negatives_video", "kind", {"asl_sentence"})
    signed = load_clips("asl_words_video", "label", {"yes", "no"})
    print(f"clips: {len(idle)} idle, {len(sentences)} sentences, {len(signed)} signed yes or no")
    for options in product((2, 3, 4), (0.02, 0.035, 0.05), (False, True)):
        idle_count, sentence_count = (
            sum(bool(detect_gesture(signals, *options)) for _, signals in clips)
            for clips in (idle, sentences)
        )
        right_count = sum(detect_gesture(signals, *options) == label for label, signals in signed)
        print(
            "{} strokes of {}, hands down {}: ".format(*options)
            + f"false {idle_count} idle, {sentence_count} sentences; right {right_count}"
        )


if __name__ == "__main__":
    main()
