"""Removal of parameters from a ROS parameter file, so that launch arguments take precedence.

ROS orders overrides by the first appearance of each node section, and not by file. A section for
one node in `params_file` would therefore override an argument that is passed after it.
"""

from collections.abc import Collection
from pathlib import Path

import yaml

from sign_perception.core.errors import SignPerceptionError


def remove_parameters(path: Path, names: Collection[str]) -> str:
    """Return the YAML text of the file `path` without the parameters `names` in any section."""
    try:
        # The node tree keeps each scalar's quoting, which decides its type in ROS.
        root = yaml.compose(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, yaml.YAMLError) as error:
        raise SignPerceptionError(f"params_file {path}: {error}") from error
    if not isinstance(root, yaml.MappingNode):
        raise SignPerceptionError(f"params_file {path}: it has no section with ros__parameters")
    _remove_from_sections(root, names)
    return str(yaml.serialize(root, allow_unicode=True))


def _remove_from_sections(section: yaml.MappingNode, names: Collection[str]) -> None:
    for key, child in section.value:
        if isinstance(child, yaml.MappingNode) and key.value == "ros__parameters":
            child.value = [pair for pair in child.value if pair[0].value not in names]
        elif isinstance(child, yaml.MappingNode):
            _remove_from_sections(child, names)
