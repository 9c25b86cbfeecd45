"""The recognizer node's input: the tracker's keypoints, crops and state."""

import time
from collections.abc import Iterator

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from sign_perception.core import topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.stamps import FrameClock
from sign_perception.core.track import StampedObservation
from sign_perception.dialogue.messages import TrackerState, decode_message
from sign_perception.nodes.recognizer_io.crops_feed import CropsFeed
from sign_perception.nodes.support.base import POLL_PERIOD_S, BaseNode
from sign_perception.nodes.support.direct_subscription import DirectSubscription, drain_subscription
from sign_perception.nodes.support.latched import LATCHED_QOS
from sign_perception.nodes.support.messages import parse_keypoints_message
from sign_perception.sources.images import get_header_stamp_s

QUEUE_DEPTH = 300
"""The number of frames that can wait while a long segment is classified."""
BATCH_AFTER_S = 2.0
"""Once nobody has been in view for this long, frames are taken in batches to save wake-ups."""
DEFAULT_STATE = TrackerState()


class KeypointFeed:
    def __init__(self, node: BaseNode) -> None:
        self.frame_id = ""
        self.problem = ""
        """Why the latest frame was unusable, or an empty string."""
        self._node = node
        self._tracker_state = DEFAULT_STATE
        self._state_topic = node.resolve_topic_name(topics.TRACKER_STATE)
        self._frame_clock = FrameClock(topics.KEYPOINTS)
        self._receive_time_s = self._signer_seen_s = time.monotonic()
        self._crops_feed: CropsFeed | None = None
        self._reader = DirectSubscription(node.context)
        self._subscription = node.create_subscription(
            PointCloud2, topics.KEYPOINTS, lambda _: None, QUEUE_DEPTH, callback_group=self._reader
        )
        node.create_subscription(String, topics.TRACKER_STATE, self._handle_state, LATCHED_QOS)

    @property
    def idle_s(self) -> float:
        """The time since the latest usable frame."""
        return time.monotonic() - self._receive_time_s

    @property
    def tracker_state(self) -> TrackerState:
        """The tracker's latest state, or the default if that tracker has exited."""
        state = self._tracker_state
        is_valid = state == DEFAULT_STATE or self._node.count_publishers(self._state_topic) > 0
        return state if is_valid else DEFAULT_STATE

    def enable_crops(self, is_enabled: bool) -> None:
        """Subscribe to the crops only if `is_enabled`, since the tracker makes them on demand."""
        if is_enabled and not self._crops_feed:
            self._crops_feed = CropsFeed(self._node)
        elif self._crops_feed and not is_enabled:
            self._crops_feed.close()
            self._crops_feed = None

    def wait_for_frame(self) -> None:
        if self._receive_time_s - self._signer_seen_s > BATCH_AFTER_S:
            time.sleep(POLL_PERIOD_S)
        else:
            self._reader.wait_for_message(self._subscription, POLL_PERIOD_S)

    def take_frames(self) -> Iterator[StampedObservation]:
        """Yield the queued frames, oldest first. An unusable one is logged and skipped."""
        for cloud in drain_subscription(self._subscription):
            try:
                frame = self._parse_cloud(cloud)
            except SignPerceptionError as error:
                self.problem = str(error)
                self._node.log_throttled_warning(self.problem)
                continue
            self.problem = self._frame_clock.problem
            yield frame
            self._receive_time_s = time.monotonic()
            if frame[0] or self._frame_clock.is_substituting:  # Then receive times must be exact.
                self._signer_seen_s = self._receive_time_s

    def _parse_cloud(self, cloud: PointCloud2) -> StampedObservation:
        time_s = self._frame_clock.resolve_time_s(get_header_stamp_s(cloud.header), time.time())
        self.frame_id = cloud.header.frame_id
        observation = parse_keypoints_message(cloud, time_s)
        if observation and self._crops_feed:
            observation = self._crops_feed.attach_crops(observation, cloud.header)
        return observation, time_s

    def _handle_state(self, message: String) -> None:
        self._tracker_state = decode_message(TrackerState, message.data) or DEFAULT_STATE
