"""The `screen` node, which serves the visitor's page and the operator's page."""

import sys
from threading import Event

from sign_perception.core import settings
from sign_perception.nodes.support.base import BaseNode, run_node
from sign_perception.nodes.support.screen_bridge import ScreenBridge
from sign_perception.web.routes import Routes
from sign_perception.web.server import serve_pages


class ScreenNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("screen")
        self._values = self.declare_settings(settings.SCREEN_NODE)
        bridge = ScreenBridge(self)
        self._routes = Routes(bridge.screen, bridge, self._values["screen_language"])

    def run_loop(self, stop: Event) -> None:
        host, port = self._values["screen_host"], self._values["screen_port"]
        with serve_pages(self._routes, host, port) as urls:
            self.get_logger().info(f"the visitor's page is at {urls.visitor}")
            self.get_logger().info(f"the operator's page is at {urls.operator}")
            stop.wait()


def main() -> int:
    return run_node(ScreenNode)


if __name__ == "__main__":
    sys.exit(main())
