"""Fast DDS settings under which large best-effort images arrive.

A publisher's shared-memory segment is 512 kB by default, so a larger best-effort image overwrites
itself before it is read. A subscriber cannot enlarge that segment, but it can select UDP and give
its own socket a large buffer, up to the kernel's limit.
"""

import os
from importlib.metadata import version
from pathlib import Path

PROFILE_PATH = Path(__file__).with_name("large_images.xml")
KERNEL_LIMIT_PATH = Path("/proc/sys/net/core/rmem_max")
MIN_BUFFER_BYTES = 2 << 20
FAST_DDS_3_RCLPY_MAJOR = 9
"""Kilted's rclpy. Unlike ROS_DISTRO, the version is also known without a sourced workspace."""
PREFIXES = ("FASTRTPS", "FASTDDS")
"""The prefix of the configuration names in Fast DDS 2, and in Fast DDS 3."""


def configure_image_transport() -> None:
    """Select the profile for large images, unless the user has configured Fast DDS.

    Call it before the node is created.
    """
    has_user_profile = any(
        os.environ.get(f"{prefix}_DEFAULT_PROFILES_FILE")
        or Path(f"DEFAULT_{prefix}_PROFILES.xml").exists()
        for prefix in PREFIXES
    )
    has_user_transport = (
        os.environ.get("FASTDDS_BUILTIN_TRANSPORTS")
        # Humble confines only its built-in transport to this machine, not that of a profile.
        or os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    )
    max_buffer_bytes = int(KERNEL_LIMIT_PATH.read_text()) if KERNEL_LIMIT_PATH.exists() else 0
    if max_buffer_bytes >= MIN_BUFFER_BYTES and not (has_user_profile or has_user_transport):
        prefix = PREFIXES[int(version("rclpy").partition(".")[0]) >= FAST_DDS_3_RCLPY_MAJOR]
        os.environ[f"{prefix}_DEFAULT_PROFILES_FILE"] = str(PROFILE_PATH)
