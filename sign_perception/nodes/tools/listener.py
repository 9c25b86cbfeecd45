"""The demo's own node, which prints `sign_text`, serves the pages and saves the annotated video."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, Full, Queue
from threading import Event

from sensor_msgs.msg import Image
from std_msgs.msg import String

from sign_perception.core import settings, topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.drawing.video_writer import VideoWriter
from sign_perception.nodes.support.base import POLL_PERIOD_S, BaseNode, run_node
from sign_perception.nodes.support.screen_bridge import ScreenBridge
from sign_perception.nodes.support.transport import configure_image_transport
from sign_perception.nodes.tools.simulated_visitor import SimulatedVisitor
from sign_perception.sources.images import decode_image_message, get_header_stamp_s
from sign_perception.web.routes import Routes
from sign_perception.web.server import PageUrls, serve_pages

MAX_QUEUED_IMAGES = 60
LAST_WORD_TIMEOUT_S = 3.0
"""The longest wait for a word that is still being recognised when the camera ends."""


@dataclass(frozen=True)
class ListenerOptions:
    start_camera: Callable[[], None]
    has_finished: Callable[[], bool]
    """Returns whether the camera has ended, and raises an error if a node has failed."""
    video: VideoWriter | None
    duration_s: float
    simulates_visitor: bool
    screen_host: str
    screen_port: int
    screen_language: str


class ListenerNode(BaseNode):
    def __init__(self, options: ListenerOptions) -> None:
        super().__init__("listener")
        self._options = options
        self._bridge = ScreenBridge(self)
        self._visitor = SimulatedVisitor()
        self._images: Queue[Image] = Queue(MAX_QUEUED_IMAGES)
        self.create_subscription(String, topics.TEXT, self._print_text, 50)
        if options.video:
            self.create_subscription(Image, topics.ANNOTATED, self._queue_image, 30)
        if options.simulates_visitor:
            self.create_steady_timer(POLL_PERIOD_S, self._simulate_visitor)

    def run_loop(self, stop: Event) -> None:
        options, state = self._options, self._bridge.screen.visitor
        with self._serve_pages() as urls:
            print(f"Visitor's page:  {urls.visitor}\nOperator's page: {urls.operator}", flush=True)
            # A status proves that this node and the recognizer are matched, so no word is missed.
            self._run_until(lambda: bool(state.status) or options.has_finished(), stop)
            if not stop.is_set():
                options.start_camera()
            self._run_until(options.has_finished, stop, options.duration_s)
            if not stop.is_set() and options.has_finished():
                self._run_until(self._is_recognizer_idle, stop, LAST_WORD_TIMEOUT_S)

    @contextmanager
    def _serve_pages(self) -> Iterator[PageUrls]:
        """Serve the pages, on a free port if the default port is taken."""
        options = self._options
        routes = Routes(self._bridge.screen, self._bridge, options.screen_language)
        with ExitStack() as stack:
            try:
                urls = stack.enter_context(
                    serve_pages(routes, options.screen_host, options.screen_port)
                )
            except SignPerceptionError:
                if options.screen_port != settings.SCREEN_PORT.default:
                    raise
                urls = stack.enter_context(serve_pages(routes, options.screen_host, 0))
            yield urls

    def _run_until(
        self, is_done: Callable[[], bool], stop: Event, timeout_s: float = math.inf
    ) -> None:
        """Write the queued images until `is_done`, `stop` or the timeout."""
        deadline_s = time.monotonic() + timeout_s
        while True:
            with suppress(Empty):
                image = self._images.get(timeout=POLL_PERIOD_S)
                if video := self._options.video:
                    video.write_frame(decode_image_message(image), get_header_stamp_s(image.header))
            if stop.is_set() or time.monotonic() >= deadline_s or is_done():
                return

    def _is_recognizer_idle(self) -> bool:
        status = self._bridge.screen.visitor.status
        return self._images.empty() and not (status and (status.signing or status.partial_text))

    def _print_text(self, text: String) -> None:
        print(f"/{topics.TEXT}: {text.data}", flush=True)

    def _queue_image(self, image: Image) -> None:
        with suppress(Full):
            self._images.put_nowait(image)

    def _simulate_visitor(self) -> None:
        screen = self._bridge.screen
        text = self._visitor.choose_text(screen.visitor.status, screen.visitor.question)
        if text and screen.operator.has_simulator:
            self._bridge.simulate_signing(text)


def run_listener(options: ListenerOptions) -> int:
    configure_image_transport()
    return run_node(lambda: ListenerNode(options), args=[])
