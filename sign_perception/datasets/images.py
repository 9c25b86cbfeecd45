"""Images of a dataset: a contact sheet, and the skeleton images of the LSE paper."""

from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import cv2
import numpy as np

from sign_perception.core.arrays import Image
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import sanitize_file_name, stage_path
from sign_perception.core.observation import Observation
from sign_perception.core.rotation import rotate_image
from sign_perception.core.topology import PALM
from sign_perception.core.track import TRACK_SUFFIX, Track
from sign_perception.datasets.index import FIRST_COLUMNS
from sign_perception.datasets.layout import INDEX_FILE_NAME
from sign_perception.datasets.splits import limit_takes_per_label
from sign_perception.datasets.tables import write_table
from sign_perception.datasets.takes import Take
from sign_perception.drawing.annotated import Annotator
from sign_perception.drawing.letterbox import letterbox_image
from sign_perception.drawing.text import draw_centred_text
from sign_perception.features.skeleton import render_skeleton
from sign_perception.sources.selection import open_source

TILE_SIZE_PX = (240, 180)
CAPTION_HEIGHT_PX = 24
MAX_COLUMN_COUNT = 6
MAX_TILE_COUNT = 240
VALID_COLOUR, FAULTY_COLOUR, TEXT_COLOUR = (40, 40, 40), (170, 30, 30), (255, 255, 255)


def select_sheet_takes(takes: Sequence[Take]) -> list[Take]:
    """Return at most `MAX_TILE_COUNT` takes, spread over the labels and sorted by label."""
    count_per_label = max(MAX_TILE_COUNT // len({take.label for take in takes}), 1)
    selected = limit_takes_per_label(takes, count_per_label)
    return sorted(selected, key=lambda take: take.label)[:MAX_TILE_COUNT]


def draw_tile(take: Take, track: Track, *, is_faulty: bool) -> Image:
    """Draw the frame in which a hand is highest, with the label and the signer as its caption."""
    observations = track.decode_observations() or [(None, 0.0)]
    observation, stamp_s = min(observations, key=lambda pair: _find_highest_palm_y(pair[0]))
    image = render_skeleton(observation)
    if take.path.suffix.lower() != TRACK_SUFFIX:
        with (
            suppress(SignPerceptionError),  # A bag may hold keypoints and no images.
            closing(open_source(str(take.path.absolute())).frames) as frames,
        ):
            if frame := next((frame for frame in frames if frame.stamp_s >= stamp_s), None):
                upright = rotate_image(frame.rgb, observation.rotation_deg if observation else 0)
                image = Annotator().draw_frame(upright, observation, stamp_s)
    colour = FAULTY_COLOUR if is_faulty else VALID_COLOUR
    caption = np.full((CAPTION_HEIGHT_PX, TILE_SIZE_PX[0], 3), colour, np.uint8)
    draw_centred_text(caption, " · ".join(filter(None, [take.label, take.signer])), TEXT_COLOUR)
    tile = np.vstack([letterbox_image(image, TILE_SIZE_PX), caption])
    return np.pad(tile, [(2, 2), (2, 2), (0, 0)], constant_values=255)


def write_contact_sheet(path: Path, tiles: Sequence[Image]) -> None:
    column_count = min(MAX_COLUMN_COUNT, len(tiles))
    padded = [*tiles, *[np.full_like(tiles[0], 255)] * (-len(tiles) % column_count)]
    starts = range(0, len(padded), column_count)
    sheet = np.vstack([np.hstack(padded[start : start + column_count]) for start in starts])
    with stage_path(path, private=True) as temporary_path:
        _write_image(temporary_path, sheet)


def export_skeletons(tracked_takes: Iterable[tuple[Take, Track]], output_directory: Path) -> int:
    """Write an index and one image for each frame that shows a signer. Return the image count."""
    rows = []
    with stage_path(output_directory, private=True) as directory:
        for take_index, (take, track) in enumerate(tracked_takes):
            observations = track.decode_observations()[: 1 if track.is_photo else None]
            take_directory = f"{sanitize_file_name(take.label)}/{take_index:05}"
            columns = {"label": take.label, "signer": take.signer, "split": take.split}
            for frame_index, (observation, stamp_s) in enumerate(observations):
                if observation:
                    name = f"{take_directory}/{frame_index:04}.png"
                    (directory / take_directory).mkdir(parents=True, exist_ok=True)
                    _write_image(directory / name, render_skeleton(observation))
                    time_s = f"{stamp_s - observations[0][1]:.3f}"
                    rows.append(
                        {"path": name, **columns, "take": take.columns["path"], "time_s": time_s}
                    )
        write_table(directory / INDEX_FILE_NAME, rows, FIRST_COLUMNS)
    return len(rows)


def _find_highest_palm_y(observation: Observation | None) -> float:
    hands = [hand for hand in observation.hands if hand is not None] if observation else []
    return min((float(hand[PALM, 1].mean()) for hand in hands), default=np.inf)


def _write_image(path: Path, rgb: Image) -> None:
    path.write_bytes(cv2.imencode(path.suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes())
