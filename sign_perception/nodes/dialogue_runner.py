"""Run a dialogue coroutine as a node process."""

from collections.abc import Awaitable, Callable
from functools import partial
from threading import Event

from std_msgs.msg import String

from sign_perception.core import topics
from sign_perception.core.labels import parse_word_list
from sign_perception.core.settings import Setting
from sign_perception.nodes.client import DialogueClient
from sign_perception.nodes.support.base import POLL_PERIOD_S, BaseNode, run_node

Dialogue = Callable[..., Awaitable[None]]


class DialogueNode(BaseNode):
    def __init__(self, dialogue: Dialogue, default_lists: dict[str, list[str]]) -> None:
        super().__init__("dialogue")
        values = self.declare_settings(
            [
                Setting(name, "", f"A list; empty is {', '.join(entries)}.", is_list=True)
                for name, entries in default_lists.items()
            ]
        )
        self._lists = {
            name: parse_word_list(name, value) or default_lists[name]
            for name, value in values.items()
        }
        self._dialogue = dialogue
        self._client = DialogueClient(self, speak=True)
        # Printed, not logged: a statement can contain a visitor's answer, and ROS stores its log.
        self.create_subscription(String, topics.SPEECH, lambda m: print(m.data, flush=True), 10)

    def run_loop(self, stop: Event) -> None:
        task = self.executor.create_task(self._dialogue, self._client, **self._lists)
        while not task.done() and not stop.wait(POLL_PERIOD_S):
            pass
        task.result()  # This raises the coroutine's exception, if there is one.

    def shut_down(self) -> None:
        self._client.withdraw_questions()
        self._client.show_text("")


def run_dialogue(dialogue: Dialogue, **default_lists: list[str]) -> int:
    """Run `dialogue(client, **lists)` until it returns or a signal arrives; return the exit status.

    Each keyword declares a parameter that accepts a string array, "a,b,c" or "@FILE".
    """
    return run_node(partial(DialogueNode, dialogue, default_lists))
