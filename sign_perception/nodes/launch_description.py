"""Conversion of a launch plan to the actions of `ros2 launch`."""

import inspect
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.events.process import ShutdownProcess
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path
from sign_perception.nodes.launch_plan import (
    NAMESPACE,
    PARAMS_FILE,
    USE_SIM_TIME,
    NodePlan,
    format_default,
    list_launch_settings,
    plan_nodes,
)
from sign_perception.nodes.support.parameter_files import remove_parameters

PACKAGE = "sign_perception"


def build_launch_description(nodes: Sequence[str]) -> LaunchDescription:
    """Return a description that starts `nodes`. Its arguments do not leak into a parent file."""
    declarations = [
        DeclareLaunchArgument(
            setting.name, default_value=format_default(setting), description=setting.description
        )
        for setting in list_launch_settings(nodes)
    ]
    start = OpaqueFunction(function=_create_nodes, args=[nodes])
    return LaunchDescription([GroupAction([start, *declarations])])


def _create_nodes(context: LaunchContext, nodes: Sequence[str]) -> list[Node]:
    arguments = _get_explicit_arguments(context, nodes)
    failure_handler = _FailureHandler(Path(context.locals.current_launch_file_path).name)
    for plan in plan_nodes(nodes, arguments):
        # Without an explicit type, launch would read the vocabulary `no` as false.
        parameters = {
            name: ParameterValue(value, value_type=type(value))
            for name, value in plan.parameters.items()
        }
        failure_handler.nodes.append(
            Node(
                package=PACKAGE,
                executable=plan.name,
                namespace=arguments.get(NAMESPACE.name) or None,
                parameters=[*_copy_params_file(arguments.get(PARAMS_FILE.name), plan), parameters],
                remappings=plan.remappings,
                output="screen",
                on_exit=failure_handler.handle_exit,
            )
        )
    return failure_handler.nodes


def _get_explicit_arguments(context: LaunchContext, nodes: Sequence[str]) -> dict[str, str]:
    """Return the arguments that were passed to this launch file, and `use_sim_time`.

    Launch configurations are global, so `namespace` or `model` may have been declared by another
    file, as Pepper's driver does. The context does not say who set a value, so the action that
    includes this file is taken from the call stack.
    """
    local_values = (value for frame in inspect.stack(0) for value in frame.frame.f_locals.values())
    include = next(value for value in local_values if isinstance(value, IncludeLaunchDescription))
    passed_names = {USE_SIM_TIME.name} | {
        perform_substitutions(context, normalize_to_list_of_substitutions(name))
        for name, _ in include.launch_arguments
    }
    arguments = {}
    for setting in list_launch_settings(nodes):
        value = context.launch_configurations.get(setting.name)
        if value is not None and setting.name in passed_names:
            arguments[setting.name] = value
        elif value not in (None, format_default(setting)):
            get_logger(PACKAGE).info(
                f"{setting.name}:={value} belongs to another launch file and is not used here. "
                "Pass it in launch_arguments if it is meant for sign_perception"
            )
    return arguments


def _copy_params_file(params_file: str | None, plan: NodePlan) -> list[Path]:
    if not params_file:
        return []
    text = remove_parameters(expand_path(params_file), plan.parameters)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml", delete=False) as file:
        file.write(text)
    return [Path(file.name)]


class _FailureHandler:
    """Stops the package's nodes when one of them fails, and leaves a parent launch running."""

    def __init__(self, launch_file_name: str) -> None:
        self.nodes: list[Node] = []
        self._is_top_level = any(Path(argument).name == launch_file_name for argument in sys.argv)
        self._has_failed = False

    def handle_exit(self, exit_event: Any, context: LaunchContext) -> EmitEvent | None:
        if exit_event.returncode == 0 or context.is_shutdown or self._has_failed:
            return None
        self._has_failed = True
        message = f"{exit_event.process_name} failed with status {exit_event.returncode}"
        if self._is_top_level:
            raise SignPerceptionError(message)  # Only an exception makes `ros2 launch` exit with 1.
        get_logger(PACKAGE).error(f"{message}: stopping the other nodes of {PACKAGE}")
        return EmitEvent(event=ShutdownProcess(process_matcher=lambda node: node in self.nodes))
