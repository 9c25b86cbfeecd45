"""Settings as ROS parameters."""

from array import array
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.settings import Setting

MAX_QUOTED_LENGTH = 60
EXPECTED_TYPES = {str: "a string", bool: "true or false", int: "an integer", float: "a number"}
QUOTING_ADVICE = """; quote it as "no" in a YAML file, and as "'no'" after -p or `ros2 param set`"""


def make_descriptor(setting: Setting[Any], *, read_only: bool) -> ParameterDescriptor:
    return ParameterDescriptor(
        description=setting.description,
        additional_constraints=setting.allowed_values,
        read_only=read_only,
        dynamic_typing=True,  # YAML parses `source:=0` and `threshold:=1` as integers.
    )


def convert_parameter(setting: Setting[Any], value: Any) -> Any:
    """Return a parameter's `value` in the type of `setting`, or raise `SignPerceptionError`.

    A list setting also accepts an array, which is returned as a list of strings.
    """
    if setting.is_list and isinstance(value, list | array):
        return [_convert_scalar(setting, entry) for entry in value] or setting.default
    return setting.validate_value(_convert_scalar(setting, value))


def _convert_scalar(setting: Setting[Any], value: Any) -> Any:
    expected_type = type(setting.default)
    accepts_integer = expected_type is not bool and setting.numbers_are_text
    if type(value) is expected_type or (type(value) is int and accepts_integer):
        return expected_type(value)
    raise SignPerceptionError(
        f"{setting.name} must be {EXPECTED_TYPES[expected_type]}, "
        f"not {repr(value)[:MAX_QUOTED_LENGTH]}{QUOTING_ADVICE if expected_type is str else ''}"
    )
