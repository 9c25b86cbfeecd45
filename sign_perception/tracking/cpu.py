"""The choice between the int8 and the float networks, by the CPU's instruction set.

The choice depends on CPU flags rather than on a timing, so it is the same in every run.
"""

from functools import cache
from pathlib import Path

from sign_perception.tracking.weights import BODY_NETWORK, HAND_NETWORK

CPU_INFO_PATH = Path("/proc/cpuinfo")
X86_WITHOUT_VNNI = "x86 without VNNI"


def classify_cpu(cpu_info: str) -> str:
    """Return the class of the CPU that `cpu_info`, the text of /proc/cpuinfo, describes."""
    flags = set(cpu_info.split())
    if flags & {"avx512_vnni", "avx_vnni"}:
        return "x86 with VNNI"
    if "sse2" in flags:
        return X86_WITHOUT_VNNI
    return "ARM with dot product" if "asimddp" in flags else "other"


@cache
def get_cpu_class() -> str:
    return classify_cpu(CPU_INFO_PATH.read_text() if CPU_INFO_PATH.exists() else "")


def select_int8_networks(cpu_class: str) -> tuple[str, ...]:
    """Return the networks that run in int8. Without VNNI the hand network is faster in float."""
    return (BODY_NETWORK,) if cpu_class == X86_WITHOUT_VNNI else (BODY_NETWORK, HAND_NETWORK)


def describe_network_choice() -> str:
    """Return this machine's CPU class, and the precision in which its networks run."""
    cpu_class = get_cpu_class()
    hand_precision = "int8" if HAND_NETWORK in select_int8_networks(cpu_class) else "float"
    return f"{cpu_class}: the hand network runs in {hand_precision}, the body network in int8"
