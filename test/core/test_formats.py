import json
from dataclasses import dataclass

import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.formats import check_format_version, read_description, write_description


@dataclass(frozen=True)
class Limit:
    value: float


@dataclass(frozen=True)
class Description:
    limits: dict[str, Limit]


def test_a_description_is_read_back_as_nested_dataclasses(tmp_path):
    write_description(tmp_path / "a.json", limits={"ñ": {"value": 0.5}})
    assert read_description(tmp_path / "a.json", Description) == Description({"ñ": Limit(0.5)})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"format": 2, "limits": 7}, "format 2, .* upgrade"),
        ({"format": 1, "limits": {"a": {"value": float("nan")}}}, r"limits\.a\.value"),
        ({"format": 1, "limits": {}, "limit": 1}, "limit: Unexpected"),
        ({"limits": {}}, "damaged"),
        ([], "damaged"),
    ],
)
def test_a_bad_description_is_refused_with_its_path_and_field(tmp_path, content, cause):
    (tmp_path / "a.json").write_text(json.dumps(content))
    with pytest.raises(SignPerceptionError, match=rf"a\.json: .*{cause}"):
        read_description(tmp_path / "a.json", Description)


def test_a_version_may_be_text_and_older_but_not_newer():
    for version in (1, "1", "2.0"):
        check_format_version("index.csv", version, 2)
    with pytest.raises(SignPerceptionError, match="index_format '3'"):
        check_format_version("index.csv", "3", 2, key="index_format")
