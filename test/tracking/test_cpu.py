import pytest

from sign_perception import Tracker
from sign_perception.core.topology import RIGHT
from sign_perception.tracking import cpu
from sign_perception.tracking.weights import HAND_NETWORK
from support.scenes import compute_error_px, project_hand


@pytest.mark.parametrize(
    ("cpu_info", "is_int8"),
    [
        ("flags : sse2 avx2 avx512_vnni", True),
        ("flags : sse2 avx2 avx_vnni", True),
        ("flags : sse2 avx2 fma", False),
        ("Features : fp asimd asimddp", True),
        ("", True),
    ],
)
def test_hand_network_is_float_only_on_x86_without_vnni(cpu_info, is_int8):
    assert (HAND_NETWORK in cpu.select_int8_networks(cpu.classify_cpu(cpu_info))) == is_int8


def test_cpu_without_vnni_tracks_the_hand_in_float(monkeypatch, signing_rgb, signing_limbs):
    int8_hand = Tracker().track(signing_rgb, 0).right_hand
    monkeypatch.setattr(cpu, "get_cpu_class", lambda: cpu.X86_WITHOUT_VNNI)
    hand = Tracker().track(signing_rgb, 0).right_hand
    assert "hand network runs in float" in cpu.describe_network_choice()
    assert compute_error_px(hand, project_hand(signing_limbs[RIGHT])) < 8
    assert compute_error_px(hand, int8_hand) < 3
