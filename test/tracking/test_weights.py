import pytest

from sign_perception import SignPerceptionError
from sign_perception.tracking import weights


def test_corrupt_network_is_not_loaded_and_offline_error_names_the_remedy(tmp_path, monkeypatch):
    for name, content in weights.load_networks().items():
        (tmp_path / f"{name}.tflite").write_bytes(content)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert weights.load_networks(tmp_path).keys() == weights.SHA256.keys()
    (tmp_path / "hand_recrop.tflite").write_bytes(b"truncated")
    with pytest.raises(SignPerceptionError, match="sign-perception models"):
        weights.load_networks(tmp_path)
    assert len(list(tmp_path.iterdir())) == len(weights.SHA256)
