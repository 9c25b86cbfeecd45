"""The nodes that the launch files start for given arguments, using only the standard library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sign_perception.core import settings, topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.settings import IMAGE_TOPIC, Setting

USE_SIM_TIME = Setting("use_sim_time", False, "Take the time from /clock.")
PARAMS_FILE = Setting("params_file", "", "A YAML file of parameters. Launch arguments override it.")
NAMESPACE = Setting("namespace", "", "The namespace of the nodes and their topics.")
NODE_SETTINGS: dict[str, tuple[Setting[Any], ...]] = {
    "recognizer": (*settings.RECOGNIZER, settings.TEACHING, settings.AUTOSTART),
    "tracker": (*settings.TRACKER, settings.AUTOSTART),
    "recorder": settings.RECORDER,
    "camera": settings.CAMERA,
    "speech_bridge": settings.SPEECH_BRIDGE,
    "screen": settings.SCREEN_NODE,
}
ENABLING_SETTINGS: dict[str, Setting[Any]] = {
    "camera": settings.SOURCE,
    "speech_bridge": settings.LIVE_SPEECH,
    "screen": settings.SCREEN,
}
"""For each optional node, the setting that starts it."""
RECOGNIZE_NODES = ("recognizer", "tracker", "camera", "speech_bridge", "screen")
RECORD_NODES = ("recorder", "tracker", "camera")


@dataclass(frozen=True)
class NodePlan:
    """One node to start, with the parameters that the launch arguments give it."""

    name: str
    parameters: dict[str, Any]
    remappings: list[tuple[str, str]]


def list_launch_settings(nodes: Sequence[str]) -> list[Setting[Any]]:
    """Return the arguments of the launch file that starts `nodes`."""
    node_settings = [setting for node in nodes for setting in NODE_SETTINGS[node]]
    switches = [ENABLING_SETTINGS[node] for node in nodes if node in ENABLING_SETTINGS]
    return [*dict.fromkeys([*node_settings, *switches, USE_SIM_TIME, PARAMS_FILE, NAMESPACE])]


def format_default(setting: Setting[Any]) -> str:
    """Return the default of the launch argument for `setting`."""
    return topics.PEPPER_CAMERA if setting is IMAGE_TOPIC else str(setting.default).lower()


def plan_nodes(nodes: Sequence[str], arguments: dict[str, str]) -> list[NodePlan]:
    """Return those of `nodes` that are to start. `arguments` holds only what the user passed."""
    values = {
        setting.name: _parse_argument(setting, arguments[setting.name])
        for setting in list_launch_settings(nodes)
        if setting.name in arguments
    }
    # The default topic is a remapping, so that a params_file can name another. A played source
    # has a topic of its own, where its frames cannot mix with those of a real camera.
    remappings = [(IMAGE_TOPIC.default, topics.PEPPER_CAMERA)]
    if values.get(settings.SOURCE.name):
        values.setdefault(IMAGE_TOPIC.name, IMAGE_TOPIC.default)
        remappings = []
    plans = []
    for node in nodes:
        if node not in ENABLING_SETTINGS or values.get(ENABLING_SETTINGS[node].name):
            names = {setting.name for setting in (*NODE_SETTINGS[node], USE_SIM_TIME)}
            parameters = {name: value for name, value in values.items() if name in names}
            plans.append(NodePlan(node, parameters, remappings))
    return plans


def _parse_argument(setting: Setting[Any], text: str) -> Any:
    value_type = type(setting.default)
    try:
        booleans = {"true": True, "false": False}
        value = booleans[text.lower()] if value_type is bool else value_type(text)
    except (KeyError, ValueError):
        expected = "true or false" if value_type is bool else "a number"
        raise SignPerceptionError(f'{setting.name} must be {expected}, not "{text}"') from None
    return setting.validate_value(value)
