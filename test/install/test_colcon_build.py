"""`colcon build`, and the launch files where `ros2 launch` is installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("colcon_ros")

ROOT = Path(__file__).parents[2]
PARENT_LAUNCH_FILE = """\
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace


def generate_launch_description():
    return LaunchDescription([
        DeclareLaunchArgument("namespace", default_value="naoqi_driver"),
        DeclareLaunchArgument("model", default_value="pepper.urdf"),
        ExecuteProcess(cmd=["sleep", "600"], name="driver"),
        PushRosNamespace({namespace!r}),
        IncludeLaunchDescription({path!r}, launch_arguments={arguments!r}),
    ])
"""


@pytest.fixture(scope="module", params=[[], ["--symlink-install"]], ids=["plain", "symlinks"])
def workspace(tmp_path_factory, request):
    directory = tmp_path_factory.mktemp("workspace")
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "log", "out")
    shutil.copytree(ROOT, directory / "src" / "sign_perception", ignore=ignored)
    command = [sys.executable, "-m", "colcon", "build", *request.param]
    subprocess.run(command, cwd=directory, check=True)
    if not request.param:
        shutil.rmtree(directory / "src")
    return directory


def start_in_workspace(workspace, graph, name, *command):
    sourced = ["bash", "-c", 'source install/setup.bash && exec "$@"', "bash", *command]
    return graph.start_process(name, sourced, cwd=workspace, env={**os.environ, "PYTHONPATH": ""})


def start_launch(workspace, graph, *arguments):
    pytest.importorskip("ros2launch")
    command = ["ros2", "launch", "sign_perception", "recognize.launch.py", *arguments]
    return start_in_workspace(workspace, graph, "launch", *command, f"namespace:={graph.namespace}")


def start_parent_launch(workspace, graph, tmp_path, **arguments):
    pytest.importorskip("ros2launch")
    path = workspace / "install/sign_perception/share/sign_perception/launch/recognize.launch.py"
    (parent_path := tmp_path / "robot.launch.py").write_text(
        PARENT_LAUNCH_FILE.format(
            namespace=graph.namespace, path=str(path), arguments=[*arguments.items()]
        )
    )
    return start_in_workspace(workspace, graph, "launch", "ros2", "launch", str(parent_path))


def test_installed_nodes_recognize_the_simulated_signer(workspace, graph):
    for name in ("recognizer", "tracker", "camera"):
        arguments = ["--ros-args", "-r", f"__ns:={graph.namespace}", "-p", "source:=sim:sorry"]
        program = f"install/sign_perception/lib/sign_perception/{name}"
        start_in_workspace(workspace, graph, name, program, *arguments)
    graph.wait_until(lambda: graph.words)
    assert graph.words == ["sorry"]
    share_directory = workspace / "install" / "sign_perception" / "share" / "sign_perception"
    assert (share_directory / "launch" / "recognize.launch.py").is_file()
    assert (share_directory / "config" / "pepper.yaml").is_file()


def test_launch_plays_a_source_and_keeps_no_as_a_word(workspace, graph):
    start_launch(workspace, graph, "source:=sim:yes,no", "vocabulary:=no")
    graph.wait_until(lambda: graph.words)
    assert graph.words == ["no"]


def test_launch_starts_the_optional_nodes_when_requested(workspace, graph):
    start_launch(workspace, graph, "live_speech:=true", "screen:=true", "screen_port:=0")
    graph.wait_until(lambda: {"speech_bridge", "screen"} <= set(graph.node.get_node_names()))
    graph.wait_until(lambda: "http://127.0.0.1:" in graph.read_log("launch"))


@pytest.mark.parametrize(
    ("arguments", "topic"),
    [
        ([], "/camera/front/image_raw"),
        (["compressed:=true"], "/camera/front/image_raw/compressed"),
        ([f"params_file:={ROOT}/config/usb_webcam.yaml"], "/image_raw"),
        ([f"params_file:={ROOT}/config/usb_webcam.yaml", "image_topic:=/eye"], "/eye"),
    ],
)
def test_argument_overrides_the_params_file_which_overrides_the_default(
    workspace, graph, arguments, topic
):
    start_launch(workspace, graph, *arguments)
    graph.wait_until(lambda: "no frames on" in graph.get_status("tracker").get("message", ""))
    assert graph.get_status("tracker")["message"].split()[3] == topic


def test_argument_overrides_a_node_section_that_follows_a_wildcard(workspace, graph, tmp_path):
    section = "{}:\n  ros__parameters:\n    vocabulary: help\n"
    text = section.format("/**") + section.format(f"{graph.namespace}/recognizer")
    (path := tmp_path / "params.yaml").write_text(text)
    start_launch(workspace, graph, f"params_file:={path}", "vocabulary:=no")
    assert graph.get_parameter("recognizer", "vocabulary") == "no"


def test_launch_exits_with_1_when_a_node_refuses_its_settings(workspace, graph):
    assert start_launch(workspace, graph, "vocabulary:=nope").wait(90) == 1
    assert 'does not know "nope"' in graph.read_log("launch")


def test_included_launch_file_ignores_the_arguments_of_other_files(workspace, graph, tmp_path):
    start_parent_launch(workspace, graph, tmp_path, source="sim:yes")
    graph.wait_until(lambda: graph.words)
    assert graph.words == ["yes"]


def test_failed_node_stops_only_this_packages_nodes_in_a_parent_launch(workspace, graph, tmp_path):
    process = start_parent_launch(workspace, graph, tmp_path, vocabulary="nope")
    graph.wait_until(lambda: "[tracker-3]: process has" in graph.read_log("launch"))
    assert process.poll() is None
    assert "[driver-1]: sending signal" not in graph.read_log("launch")
