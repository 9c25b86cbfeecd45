"""The choice between the keypoint tracker and a trained box detector."""

from pathlib import Path
from typing import NamedTuple

from sign_perception.core.files import expand_path
from sign_perception.papers.box_tracker import BoxTracker
from sign_perception.tracking.tracker import Tracker


class TrackerBackend(NamedTuple):
    """The values of the settings with the same names."""

    networks: str | Path = ""
    detector: str | Path = ""
    rotation: str = "auto"

    def load_tracker(self) -> Tracker | BoxTracker:
        if self.detector:
            return BoxTracker(expand_path(self.detector), self.rotation)
        return Tracker(networks=self.networks, rotation=self.rotation)


KEYPOINT_BACKEND = TrackerBackend()
