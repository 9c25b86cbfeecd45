"""A ROS image topic as the camera of a guided recording session."""

from collections.abc import Callable
from threading import Event

from sign_perception.datasets.messages import SerializedMessage
from sign_perception.nodes.support.base import POLL_PERIOD_S, BaseNode, run_node
from sign_perception.nodes.support.take_feed import TakeFeed
from sign_perception.nodes.support.transport import configure_image_transport
from sign_perception.recording.cameras import Camera
from sign_perception.recording.preview import QuitError

SessionRunner = Callable[[Camera], None]


class RecordingSessionNode(BaseNode):
    def __init__(self, topic: str, run_session: SessionRunner, *, compressed: bool) -> None:
        super().__init__("recording_session")
        self._feed = TakeFeed(self)
        self._feed.add_camera(topic, compressed=compressed)
        self._run_session = run_session

    def run_loop(self, stop: Event) -> None:
        def read_messages() -> list[SerializedMessage]:
            if stop.is_set():
                raise QuitError
            return self._feed.drain_messages(POLL_PERIOD_S)

        self._run_session(read_messages)


def record_from_topic(topic: str, run_session: SessionRunner, *, compressed: bool) -> int:
    """Call `run_session` with a camera that reads `topic`, and return the exit status."""
    configure_image_transport()
    return run_node(
        lambda: RecordingSessionNode(topic, run_session, compressed=compressed), args=[]
    )
