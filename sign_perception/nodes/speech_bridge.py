"""The `speech_bridge` node: it republishes events as ROS4HRI speech."""

import re
import sys
from typing import Any

from std_msgs.msg import Header, String

from sign_perception.core import settings, topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.event import Event
from sign_perception.dialogue.messages import decode_message
from sign_perception.dialogue.utterance import Utterance
from sign_perception.nodes.support.base import BaseNode, run_node
from sign_perception.nodes.support.latched import LATCHED_QOS

VOICE_PATTERN = re.compile(r"[A-Za-z](_?[A-Za-z0-9]){0,60}")


class SpeechBridgeNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("speech_bridge")
        self._voice, locale = self.declare_settings(settings.SPEECH_BRIDGE).values()
        if not VOICE_PATTERN.fullmatch(self._voice):
            raise SignPerceptionError(
                f'voice "{self._voice}" is not valid in a topic name: use a-z, 0-9 and _'
            )
        try:
            from hri_msgs.msg import IdsList, LiveSpeech
        except ImportError:
            self.get_logger().warning("hri_msgs is not installed: no LiveSpeech is published")
            return
        # Older releases of hri_msgs call the locale `language`.
        field_names = LiveSpeech.get_fields_and_field_types().keys() & {"locale", "language"}
        self._locale_fields = dict.fromkeys(field_names, locale)
        self._utterance = Utterance()
        self._voice_ids = [self._voice]
        speech_topic = f"{topics.VOICES}/{self._voice}/speech"
        tracked_topic = f"{topics.VOICES}/tracked"
        self._speech_publisher = self.create_publisher(LiveSpeech, speech_topic, 10)
        self._voices_publisher = self.create_publisher(IdsList, tracked_topic, LATCHED_QOS)
        self.create_subscription(IdsList, tracked_topic, self._handle_voices, LATCHED_QOS)
        self.create_subscription(String, topics.EVENTS, self._handle_event, 50)
        self.create_steady_timer(1.0, self._publish_voices)

    def _handle_event(self, message: String) -> None:
        if event := decode_message(Event, message.data):
            for speech in self._utterance.handle_event(event):
                fields = speech._asdict() | self._locale_fields
                header = self._make_header()
                self._speech_publisher.publish(
                    self._speech_publisher.msg_type(header=header, **fields)
                )

    def _handle_voices(self, message: Any) -> None:
        """Adopt another node's list, since ROS4HRI clients forget each id that a list omits."""
        if message.header.frame_id != self.get_fully_qualified_name():
            self._voice_ids = list(dict.fromkeys([*message.ids, self._voice]))
            if self._voice not in message.ids:
                self._publish_voices()

    def _publish_voices(self) -> None:
        header = self._make_header()
        header.frame_id = self.get_fully_qualified_name()
        message = self._voices_publisher.msg_type(header=header, ids=self._voice_ids)
        self._voices_publisher.publish(message)

    def _make_header(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg())


def main() -> int:
    return run_node(SpeechBridgeNode)


if __name__ == "__main__":
    sys.exit(main())
