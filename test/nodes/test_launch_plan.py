import subprocess
import sys
from pathlib import Path

import pytest

from sign_perception import SignPerceptionError
from sign_perception.nodes.launch_plan import (
    RECOGNIZE_NODES,
    RECORD_NODES,
    list_launch_settings,
    plan_nodes,
)


def plan_by_name(nodes=RECOGNIZE_NODES, **arguments):
    return {plan.name: plan for plan in plan_nodes(nodes, arguments)}


def test_recorder_subscribes_to_the_trackers_camera_and_keeps_a_label_as_text():
    plans = plan_by_name(RECORD_NODES, label="007", keypoints_only="true")
    assert set(plans) == {"tracker", "recorder"}
    assert plans["recorder"].remappings == plans["tracker"].remappings
    assert plans["recorder"].parameters == {"label": "007", "keypoints_only": True}
    assert "vocabulary" not in [setting.name for setting in list_launch_settings(RECORD_NODES)]


def test_default_plan_subscribes_to_pepper_and_does_not_override_a_params_file():
    plans = plan_by_name()
    assert set(plans) == {"tracker", "recognizer"}
    assert plans["tracker"].remappings == [("image", "/camera/front/image_raw")]
    assert not any(plan.parameters for plan in plans.values())


def test_source_is_played_on_another_topic_than_the_real_camera():
    plans = plan_by_name(source="0")
    assert plans["camera"].parameters == {"image_topic": "image", "source": "0"}
    assert plans["tracker"].parameters == {"image_topic": "image"}
    assert not plans["camera"].remappings


def test_arguments_reach_their_nodes_with_their_types():
    plans = plan_by_name(vocabulary="no", threshold="1", use_sim_time="True", compressed="true")
    assert plans["recognizer"].parameters == {
        "vocabulary": "no",
        "threshold": 1.0,
        "use_sim_time": True,
    }
    assert plans["tracker"].parameters == {"compressed": True, "use_sim_time": True}


def test_argument_is_passed_even_at_its_default_value():
    assert plan_by_name(mode="auto")["recognizer"].parameters == {"mode": "auto"}


def test_autostart_reaches_both_managed_nodes():
    plans = plan_by_name(autostart="false")
    assert [plan.parameters for plan in plans.values()] == [{"autostart": False}] * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"compressed": "maybe"}, "true or false"),
        ({"threshold": "high"}, "a number"),
        ({"screen_port": "80.5"}, "a number"),
        ({"mode": "all"}, "auto, words, letters"),
    ],
)
def test_bad_argument_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(SignPerceptionError, match=cause):
        plan_by_name(**arguments)


def test_plan_loads_with_no_packages_installed():
    command = [sys.executable, "-S", "-c", "import sign_perception.nodes.launch_plan"]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 0


def test_optional_nodes_start_only_when_requested():
    plans = plan_by_name(live_speech="True", locale="en_US", screen="true", screen_port="9000")
    assert plans["speech_bridge"].parameters == {"locale": "en_US"}
    assert plans["screen"].parameters == {"screen_port": 9000}
    assert set(plan_by_name(live_speech="false", screen="false")) == {"tracker", "recognizer"}
