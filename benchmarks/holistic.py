"""The MediaPipe peer, which runs in its own Python environment.

For each video path on standard input it prints one line of JSON: the CPU seconds of Holistic and
of MediaPipe's fastest configuration, and Holistic's hand keypoints.
"""

import json
import sys
import time
from typing import Any

import cv2
import mediapipe


def measure_video(path: str) -> dict[str, Any]:
    capture = cv2.VideoCapture(path)
    frames = []
    while (result := capture.read())[0]:
        frames.append(cv2.cvtColor(result[1], cv2.COLOR_BGR2RGB))
    height, width = frames[0].shape[:2]
    with mediapipe.solutions.holistic.Holistic() as holistic:
        holistic.process(frames[0] * 0)  # Loading its networks is not counted.
        started_s = time.process_time()
        results = [holistic.process(rgb) for rgb in frames]
        cpu_s = time.process_time() - started_s
    solutions = mediapipe.solutions
    with (
        solutions.hands.Hands(model_complexity=0) as lite,
        solutions.face_detection.FaceDetection() as face,
    ):
        lite.process(frames[0] * 0), face.process(frames[0] * 0)
        started_s = time.process_time()
        for rgb in frames:
            lite.process(rgb), face.process(rgb)
        fastest_s = time.process_time() - started_s
    hands = [
        [
            hand and [(point.x * width, point.y * height) for point in hand.landmark]
            for hand in (result.left_hand_landmarks, result.right_hand_landmarks)
        ]
        for result in results
    ]
    return {"cpu_s": cpu_s, "fastest_s": fastest_s, "hands": hands}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(measure_video(line.rstrip("\n"))), flush=True)
