"""A subscription whose messages the processing thread takes itself.

rclpy's executor needs about 1 ms for each message, which is up to a tenth of the CPU time at a
camera's frame rate. This module waits as `rclpy.wait_for_message` does, but keeps the subscription.
"""

import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.subscription import Subscription

MAX_EVENT_HANDLERS = 8


class DirectSubscription(ReentrantCallbackGroup):
    """The callback group of such a subscription. It hides the subscription from the executor."""

    def __init__(self, context: Any) -> None:
        super().__init__()
        self._wait_set = rclpy_implementation.WaitSet(
            1, 0, 0, 0, 0, MAX_EVENT_HANDLERS, context.handle
        )

    def can_execute(self, entity: Any) -> bool:
        return False

    def take_messages(self, subscription: Subscription | None, timeout_s: float) -> list[Any]:
        """Wait up to `timeout_s` for a message, and return all queued messages, oldest first."""
        if subscription is None:
            time.sleep(timeout_s)
            return []
        self.wait_for_message(subscription, timeout_s)
        return drain_subscription(subscription)

    def wait_for_message(self, subscription: Subscription, timeout_s: float) -> None:
        """Wait up to `timeout_s` for a message, and run the callbacks of QoS events."""
        with subscription.handle:
            self._wait_set.clear_entities()
            self._wait_set.add_subscription(subscription.handle)
            for handler in subscription.event_handlers:
                handler.add_to_wait_set(self._wait_set)
            self._wait_set.wait(round(timeout_s * 1e9))
            for handler in subscription.event_handlers:
                if handler.is_ready(self._wait_set) and (status := handler.take_data()):
                    handler.callback(status)


def drain_subscription(subscription: Subscription) -> list[Any]:
    """Return the queued messages of `subscription`, oldest first, without waiting."""
    messages: list[Any] = []
    with subscription.handle:
        while len(messages) < subscription.qos_profile.depth:
            if not (result := subscription.handle.take_message(subscription.msg_type, False)):
                break
            messages.append(result[0])
    return messages
