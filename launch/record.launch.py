"""Starts the tracker and the recorder, and the camera node if `source` is given."""

from launch import LaunchDescription

from sign_perception.nodes.launch_description import build_launch_description
from sign_perception.nodes.launch_plan import RECORD_NODES


def generate_launch_description() -> LaunchDescription:
    return build_launch_description(RECORD_NODES)
