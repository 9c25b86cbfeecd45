import os

import pytest

from sign_perception.nodes.support import transport

OLD_VARIABLE, NEW_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
LARGE_LIMIT = 4 << 20


@pytest.fixture
def configure_transport(tmp_path, monkeypatch):
    """A function that returns the environment variables which the configuration adds or changes."""

    def run_configuration(environment, kernel_limit=LARGE_LIMIT):
        (limit_path := tmp_path / "rmem_max").write_text(f"{kernel_limit}\n")
        monkeypatch.setattr(transport, "KERNEL_LIMIT_PATH", limit_path)
        monkeypatch.setattr(os, "environ", dict(environment))
        monkeypatch.chdir(tmp_path)
        transport.configure_image_transport()
        return dict(os.environ.items() - environment.items())

    return run_configuration


@pytest.mark.parametrize(
    ("rclpy_version", "variable"),
    [("3.3.16", OLD_VARIABLE), ("7.1.5", OLD_VARIABLE), ("9.1.2", NEW_VARIABLE)],
)
def test_profile_is_set_in_the_distributions_variable(
    configure_transport, monkeypatch, rclpy_version, variable
):
    monkeypatch.setattr(transport, "version", {"rclpy": rclpy_version}.get)
    expected = {variable: str(transport.PROFILE_PATH)}
    assert configure_transport({}) == expected


def test_profile_is_not_set_under_a_small_kernel_limit(configure_transport):
    assert configure_transport({}, kernel_limit=212992) == {}


@pytest.mark.parametrize(
    "name", [OLD_VARIABLE, NEW_VARIABLE, "FASTDDS_BUILTIN_TRANSPORTS", "ROS_LOCALHOST_ONLY"]
)
def test_user_variables_take_precedence(configure_transport, name):
    assert configure_transport({name: "1"}) == {}


@pytest.mark.parametrize("name", ["DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"])
def test_user_profile_files_take_precedence(configure_transport, tmp_path, name):
    (tmp_path / name).touch()
    assert configure_transport({}) == {}
