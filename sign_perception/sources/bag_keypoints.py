"""The keypoints that a bag stores."""

from pathlib import Path

from sign_perception.core import topics
from sign_perception.core.formats import check_format_version
from sign_perception.core.keypoint_layout import decode_table, parse_table_bytes
from sign_perception.core.track import Track
from sign_perception.sources.bag import count_images, decode_topic
from sign_perception.sources.bag_reader import BagReader, open_bag_reader
from sign_perception.tracking.tracker import TRACKER_VERSION

POINT_CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
TAKE_FORMAT = "1"
MIN_TRACKED_FRACTION = 0.8


def read_stored_track(path: Path, *, prefer_images: bool = False) -> Track | None:
    """Return the keypoints of the bag at `path`, or None if its images should be tracked.

    If the bag has images, its keypoints are used only if `prefer_images` is False, this release's
    tracker made them, and they cover `MIN_TRACKED_FRACTION` of the frames.
    """
    with open_bag_reader(path) as bag:
        take_format = bag.custom_data.get("take_format", TAKE_FORMAT)
        check_format_version(path, take_format, int(TAKE_FORMAT), key="take format")
        if not (topic := find_keypoints_topic(bag)):
            return None
        image_counts = [
            count
            for name, count in count_images(bag).items()
            if not name.endswith(topics.OUTPUT_IMAGE_TOPICS)
        ]
        if image_counts and (
            prefer_images
            or bag.custom_data.get("tracker") != str(TRACKER_VERSION)
            or bag.count_messages(POINT_CLOUD_TYPE)[topic] < MIN_TRACKED_FRACTION * image_counts[0]
        ):
            return None
        tables = decode_topic(bag, topic, lambda cloud: parse_table_bytes(cloud.data))
        return Track.from_observations(
            (decode_table(table, time_s), time_s) for table, time_s in tables
        )


def find_keypoints_topic(bag: BagReader) -> str:
    """Return the keypoints topic, or an empty string unless the bag has exactly one."""
    names = [
        name for name in bag.count_messages(POINT_CLOUD_TYPE) if name.endswith(topics.KEYPOINTS)
    ]
    return names[0] if len(names) == 1 else ""
