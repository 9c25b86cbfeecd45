"""The base class of the managed (lifecycle) nodes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from threading import Event, Lock
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNodeMixin, TransitionCallbackReturn

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.settings import AUTOSTART, Setting
from sign_perception.nodes.support.base import POLL_PERIOD_S, BaseNode, describe_error
from sign_perception.nodes.support.diagnostics import DiagnosticReport, DiagnosticsPublisher
from sign_perception.nodes.support.parameters import make_descriptor


class ManagedNode(LifecycleNodeMixin, BaseNode, ABC):
    """A lifecycle node that configures and activates itself unless `autostart` is false.

    The constructor only declares parameters. Publishers, subscriptions, services and timers that
    are created after the start of `load_resources` or `start_processing` are destroyed by the
    opposite transition. No transition runs concurrently with `process_input`.
    """

    def __init__(self, name: str, settings: Sequence[Setting[Any]]) -> None:
        BaseNode.__init__(self, name)
        LifecycleNodeMixin.__init__(self)
        self._settings = list(settings)
        self._is_autostarting = self.declare_settings([AUTOSTART])[AUTOSTART.name]
        for setting in self._settings:
            descriptor = make_descriptor(setting, read_only=False)
            self.declare_parameter(setting.name, setting.default, descriptor)
        self.watch_settings(self._settings, self._handle_settings)
        self._is_configured = False
        self._active = Event()
        self._processing_lock = Lock()
        self._cleanup_actions, self._deactivation_actions = ExitStack(), ExitStack()
        self._transition_error: Exception | None = None
        self.diagnostics = DiagnosticsPublisher(self, self._build_state_report)
        service = next(service for service in self.services if service.srv_type is ChangeState)
        service.callback = partial(_refuse_invalid_transition, service.callback)

    @abstractmethod
    def load_resources(self, values: dict[str, Any]) -> None:
        """Configure: load the models for the settings' `values`, and create the publishers."""

    @abstractmethod
    def start_processing(self) -> None:
        """Activate: create the subscriptions, and reset the state of the stream."""

    @abstractmethod
    def process_input(self) -> None:
        """Wait up to `POLL_PERIOD_S` for input and process it. It is called while active."""

    @abstractmethod
    def build_report(self) -> DiagnosticReport:
        """Return the diagnostics of the active node."""

    @abstractmethod
    def stop_processing(self) -> None:
        """Deactivate: finish or discard the work in progress."""

    @abstractmethod
    def release_resources(self) -> None:
        """Clean up: release the models."""

    def apply_settings(self, **changes: Any) -> None:
        """Apply `changes` of live settings to the configured node, or raise an exception."""
        raise NotImplementedError

    @property
    def is_active(self) -> bool:
        return self._active.is_set()

    def start_up(self) -> None:
        if self._is_autostarting:
            for trigger_transition in (self.trigger_configure, self.trigger_activate):
                trigger_transition()
                if self._transition_error:
                    raise self._transition_error
        self._is_autostarting = False

    def run_loop(self, stop: Event) -> None:
        while not stop.is_set():
            if self._active.wait(POLL_PERIOD_S):
                with self._processing_lock, self.log_errors():
                    if self.is_active:
                        self.process_input()

    def shut_down(self) -> None:
        self.on_shutdown(None)

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        def configure_node() -> None:
            self.load_resources(self.read_settings(self._settings))
            self._cleanup_actions.callback(self.release_resources)
            self._is_configured = True

        return self._run_transition(configure_node, self._cleanup_actions)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        def activate_node() -> None:
            self.start_processing()
            self._deactivation_actions.callback(self.stop_processing)
            self._active.set()

        return self._run_transition(activate_node, self._deactivation_actions)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        self._active.clear()
        with self._processing_lock, self.log_errors():
            self._deactivation_actions.close()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self._is_configured = False
        with self.log_errors():
            self._cleanup_actions.close()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def _run_transition(
        self, action: Callable[[], None], undo_actions: ExitStack
    ) -> TransitionCallbackReturn:
        undo_actions.callback(self._destroy_new_entities, set(self._list_entities()))
        self._transition_error = None
        try:
            action()
        except Exception as error:  # rclpy would discard the exception without logging it.
            self._transition_error = error
            undo_actions.close()
            if not self._is_autostarting:  # `run_node` logs the error of an autostart.
                self.get_logger().error(describe_error(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _list_entities(self) -> dict[Any, Callable[[Any], Any]]:
        """Return each entity of the node with the method that destroys it."""
        groups = (
            (self.timers, self.destroy_timer),
            (self.subscriptions, self.destroy_subscription),
            (self.services, self.destroy_service),
            (self.publishers, self.destroy_publisher),
        )
        return {entity: destroy for entities, destroy in groups for entity in entities}

    def _destroy_new_entities(self, previous_entities: set[Any]) -> None:
        for entity, destroy_entity in self._list_entities().items():
            # rclpy subscribes to /clock when `use_sim_time` is set, which is possible at any time.
            if entity not in previous_entities and getattr(entity, "topic", "") != "/clock":
                destroy_entity(entity)

    def _handle_settings(self, **changes: Any) -> None:
        if not self._is_configured:
            return
        for setting in self._settings:
            if setting.name in changes and not setting.live:
                raise SignPerceptionError(
                    f"{setting.name} can be set only at start or while the node is unconfigured"
                )
        self.apply_settings(**changes)

    def _build_state_report(self) -> DiagnosticReport:
        if self.is_active:
            report = self.build_report()
            return report._replace(values={"state": "active", **report.values})
        values = {"state": self._state_machine.current_state[1]}
        if self._transition_error:
            return DiagnosticReport(describe_error(self._transition_error), values, is_error=True)
        return DiagnosticReport("", values)


def _refuse_invalid_transition(
    change_state: Callable[[Any, Any], Any], request: Any, response: Any
) -> Any:
    """Return a failure for an invalid transition id, for which rclpy raises and never responds."""
    try:
        return change_state(request, response)
    except RuntimeError:
        response.success = False
        return response
