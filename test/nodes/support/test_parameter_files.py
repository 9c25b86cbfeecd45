import pytest
import yaml

from sign_perception import SignPerceptionError
from sign_perception.nodes.support.parameter_files import remove_parameters

TEXT = """\
/**:
  ros__parameters: {image_topic: /a, label: '007'}
robot:
  recognizer:
    ros__parameters:
      vocabulary: "no"
      image_topic: /b
      expected_words: [Begoña, "García, José"]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_named_parameters_leave_every_section_and_the_others_keep_their_types(tmp_path, encoding):
    (path := tmp_path / "params.yaml").write_text(TEXT, encoding=encoding, newline="\r\n")
    remaining = {"vocabulary": "no", "expected_words": ["Begoña", "García, José"]}
    assert yaml.safe_load(remove_parameters(path, {"image_topic"})) == {
        "/**": {"ros__parameters": {"label": "007"}},
        "robot": {"recognizer": {"ros__parameters": remaining}},
    }


@pytest.mark.parametrize(
    ("text", "cause"), [(None, "No such file"), ("a: [", "line 1"), ("", "ros__parameters")]
)
def test_unreadable_file_is_refused_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "params.yaml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(SignPerceptionError, match=cause):
        remove_parameters(path, ())
