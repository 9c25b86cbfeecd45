"""Starts the tracker and the recognizer, and the optional nodes that the arguments ask for."""

from launch import LaunchDescription

from sign_perception.nodes.launch_description import build_launch_description
from sign_perception.nodes.launch_plan import RECOGNIZE_NODES


def generate_launch_description() -> LaunchDescription:
    return build_launch_description(RECOGNIZE_NODES)
