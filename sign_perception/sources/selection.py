"""Selection of the reader for a source name."""

import re
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path
from sign_perception.core.settings import LANGUAGE
from sign_perception.sources.frames import Source
from sign_perception.sources.photo import is_photo, open_photo
from sign_perception.sources.video import open_video, open_webcam

BAG_SUFFIXES = {".mcap", ".db3", ".bag", ".zstd"}


def is_webcam(name: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,3}|/dev/(video[0-9]+|v4l/[ -~]+)", name))


def is_bag(path: Path) -> bool:
    """Return whether `path` has a bag's suffix, or is a directory with a bag's metadata."""
    return path.suffix.lower() in BAG_SUFFIXES or (path / "metadata.yaml").exists()


def open_source(name: str, bag_topic: str = "", language: str = LANGUAGE.default) -> Source:
    """Open `name`: a video, photo, bag, webcam number or device, `sim`, or `sim:WORD,WORD`.

    `bag_topic` selects one of a bag's image topics, and `language` is the simulated signer's.
    """
    # The simulator and the bag readers are slow to import, and a video or a photo needs neither.
    if name.partition(":")[0] == "sim":
        from sign_perception.sources.sim.signer import open_sim

        return open_sim(name, language)
    if is_webcam(name):
        return open_webcam(name)
    path = expand_path(name)
    try:
        if not name or not path.exists():
            raise SignPerceptionError(f"{name}: no such file")
        if path.is_dir() or is_bag(path):
            from sign_perception.sources.bag import open_bag

            return open_bag(path, bag_topic)
    except OSError as error:
        raise SignPerceptionError(f"{name}: {error.strerror}") from error
    return open_photo(path) if is_photo(path) else open_video(path)
