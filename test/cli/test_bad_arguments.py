"""No value of an option and no file name ends `recognize` with an unhandled exception."""

import os

import pytest

from sign_perception.cli.commands.recognize import PIPELINE_SETTINGS
from sign_perception.core.track import Track
from support.takes import run_cli

BAD_VALUES = (
    "~nobody-has-this-name/x",
    "@~names.txt",
    "@.",
    os.fsdecode(b"se\xf1a"),
    "x" * 5000,
    "nan",
    "../..",
)
OPTIONS = ("--annotated", *(f"--{setting.name.replace('_', '-')}" for setting in PIPELINE_SETTINGS))


def get_exit_status(capfd, *arguments):
    try:
        status, _, stderr = run_cli(capfd, "recognize", *arguments)
    except SystemExit as usage_error:
        return usage_error.code
    assert status == 0 or "sign-perception: " in stderr
    return status


@pytest.mark.parametrize("option", [option for option in OPTIONS if option != "--networks"])
def test_a_bad_option_value_is_reported(option, tmp_path, monkeypatch, capfd):
    """`--networks` is excluded because any new directory is valid, and starts a download."""
    monkeypatch.chdir(tmp_path)
    Track.from_observations([(None, 0.0), (None, 0.1)]).write_file(tmp_path / "empty.npz")
    statuses = {get_exit_status(capfd, f"{option}={value}", "empty.npz") for value in BAD_VALUES}
    assert statuses <= {0, 1, 2}
    assert statuses != {0}


def test_each_bad_source_name_is_reported_in_one_line(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    suffixes = ("", ".npz", ".mcap", ".jpg", ".mp4")
    names = [value + suffix for value in BAD_VALUES for suffix in suffixes]
    names += ["", "sim:\udcf1名", "٣"]
    status, stdout, stderr = run_cli(capfd, "recognize", *names)
    assert (status, stdout) == (1, "")
    assert sum(line.startswith("sign-perception: ") for line in stderr.splitlines()) == len(names)
