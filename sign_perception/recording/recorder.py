"""Recording of takes that a caller starts and stops, as the `recorder` node's services do."""

from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.keypoint_layout import decode_table, parse_table_bytes
from sign_perception.core.labels import is_single_letter
from sign_perception.core.stamps import resolve_recorded_times
from sign_perception.core.track import Track
from sign_perception.datasets.index import read_index
from sign_perception.datasets.messages import CAMERA_INFO_TYPE, SerializedMessage
from sign_perception.datasets.quality import assess_take
from sign_perception.recording.take_recording import TakeRecording
from sign_perception.sources.bag_keypoints import POINT_CLOUD_TYPE
from sign_perception.sources.images import get_header_stamp_s

MAX_RECORDING_S = 60.0
"""A take that is not stopped ends at this duration, before it fills the disk."""


class Recorder:
    """Each action returns a description of its result, or raises `SignPerceptionError`."""

    def __init__(self, dataset: Path) -> None:
        self.dataset = dataset
        self.take: TakeRecording | None = None
        self.saved_count = 0
        self.elapsed_s = 0.0
        self._camera_info: SerializedMessage | None = None
        self._keypoint_messages: list[SerializedMessage] = []
        self._previous_time_ns: int | None = None
        read_index(dataset)  # An index that cannot be extended is refused before the first take.

    def start_take(self, *, label: str, signer: str, hand: str) -> str:
        if self.take:
            raise SignPerceptionError("a take is being recorded: stop or discard it first")
        self.take = TakeRecording(self.dataset, label=label, signer=signer, hand=hand)
        self.elapsed_s, self._previous_time_ns, self._keypoint_messages = 0.0, None, []
        return f'recording "{self.take.row["label"]}" by {signer}'

    def write_message(self, message: SerializedMessage) -> None:
        """Add `message` to the current take, if there is one."""
        if message.type == CAMERA_INFO_TYPE:
            self._camera_info = message
        if self.take is None or message.type == CAMERA_INFO_TYPE:
            return
        time_ns = message.receive_time_ns
        try:
            if self._camera_info and not self.take.message_counts[CAMERA_INFO_TYPE]:
                self.take.write_message(self._camera_info._replace(receive_time_ns=time_ns))
            self.take.write_message(message)
        except OSError as error:
            raise self._abandon_take(self.take, error) from error
        if message.type == POINT_CLOUD_TYPE:
            self._keypoint_messages.append(message)
        self.elapsed_s += max(time_ns - (self._previous_time_ns or time_ns), 0) * 1e-9
        self._previous_time_ns = time_ns

    def stop_take(self) -> tuple[str, str]:
        """Save the current take, whatever its quality. Also return its problem, if it has one."""
        take = self._get_current_take()
        if not take.frame_count:
            self.discard_take()
            raise SignPerceptionError("no frame arrived, so there is no take")
        try:
            path = take.save_take()
        except (OSError, SignPerceptionError) as error:
            raise self._abandon_take(take, error) from error
        self.take, self.saved_count = None, self.saved_count + 1
        return f"saved {take.frame_count} frames in {path}", self._find_problem(take.row["label"])

    def discard_take(self) -> str:
        self._get_current_take().discard_take()
        self.take = None
        return "discarded the take"

    def _get_current_take(self) -> TakeRecording:
        if self.take is None:
            raise SignPerceptionError("no take is being recorded")
        return self.take

    def _find_problem(self, label: str) -> str:
        """Assess the keypoints in memory, since reading the bag again would delay the response."""
        if not self._keypoint_messages:
            return "no tracker is running, so its hands were not checked"
        clouds = [message.deserialize_payload() for message in self._keypoint_messages]
        frames = (
            (cloud.data, get_header_stamp_s(cloud.header), message.receive_time_ns * 1e-9)
            for cloud, message in zip(clouds, self._keypoint_messages, strict=True)
        )
        try:
            track = Track.from_observations(
                (decode_table(parse_table_bytes(data), time_s), time_s)
                for data, time_s in resolve_recorded_times("the keypoints", frames)
            )
        except SignPerceptionError as error:
            return f"it could not be checked: {error}"
        return assess_take(track, label, is_letter=is_single_letter(label)).problem

    def _abandon_take(self, take: TakeRecording, error: Exception) -> SignPerceptionError:
        take.abandon_take()
        self.take = None
        return SignPerceptionError(
            f'the take of "{take.row["label"]}" was interrupted ({error}). After fixing that, run '
            f"`sign-perception dataset recover {self.dataset}` to save its frames"
        )
