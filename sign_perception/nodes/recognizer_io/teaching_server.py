"""The topics and the service by which other nodes teach, list and remove signs."""

import json
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager

from std_msgs.msg import String
from std_srvs.srv import Trigger

from sign_perception.core import topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.nodes.support.base import BaseNode, describe_error
from sign_perception.nodes.support.latched import StatePublisher
from sign_perception.recognition.recognizer import Recognizer

log = logging.getLogger(__name__)


class TeachingServer:
    """`edit_recognizer` returns a context manager that gives exclusive access to the recognizer."""

    def __init__(
        self, node: BaseNode, edit_recognizer: Callable[[], AbstractContextManager[Recognizer]]
    ) -> None:
        self._clock = node.get_time_s
        self._edit_recognizer = edit_recognizer
        self._taught_publisher = StatePublisher(node, topics.TAUGHT)
        node.create_subscription(String, topics.TEACH, self._handle_teach, 10)
        node.create_subscription(String, topics.FORGET, self._handle_forget, 10)
        node.create_service(Trigger, topics.UNDO, self._handle_undo)

    def publish_taught(self, recognizer: Recognizer) -> None:
        self._taught_publisher.publish_text(
            json.dumps(recognizer.list_taught(), ensure_ascii=False)
        )

    def _handle_teach(self, label: String) -> None:
        with self._edit_recognizer() as recognizer:
            recognizer.start_teaching(label.data, clock=self._clock)
            if recognizer.is_teaching:
                directory = recognizer.taught_directory
                log.info('the next sign is saved as "%s" in %s', label.data, directory)

    def _handle_forget(self, label: String) -> None:
        with self._edit_recognizer() as recognizer:
            take_count = recognizer.forget_label(label.data)
        log.info('removed %d takes of "%s"', take_count, label.data)

    def _handle_undo(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            with self._edit_recognizer() as recognizer:
                label = recognizer.undo_teaching()
        except (SignPerceptionError, OSError) as error:
            response.message = describe_error(error)
        else:
            response.success, response.message = True, f'removed the last take of "{label}"'
        return response
