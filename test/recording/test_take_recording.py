from rosbags.highlevel import AnyReader

from sign_perception.datasets.takes import read_takes
from sign_perception.recording.prompts import list_remaining_prompts
from sign_perception.recording.unfinished import list_journals
from support.datasets import count_topic_messages, list_public_paths, start_take


def test_take_is_a_standard_private_bag_with_its_metadata(tmp_path):
    dataset = tmp_path / "dataset"
    first, second = start_take(dataset, 20).save_take(), start_take(dataset, 5).save_take()
    takes = read_takes(dataset)
    assert [(take.path, take.label, take.signer, take.columns["hand"]) for take in takes] == [
        (path, "../sí", "ana", "left") for path in (first, second)
    ]
    assert first.parent.parent == dataset
    assert count_topic_messages(first) == {"/image/compressed": 20, "/camera_info": 1}
    with AnyReader([first]) as bag:
        metadata = bag.readers[0].storage.metadata.custom
        (connection, _, payload), *_ = bag.messages(bag.topics["/camera_info"].connections)
        assert bag.deserialize(payload, connection.msgtype).width == 12
    assert metadata.items() >= {"label": "../sí", "signer": "ana", "hand": "left"}.items()
    assert not list_journals(dataset)
    assert not list_public_paths(dataset)


def test_each_label_is_requested_with_one_hand_and_then_with_the_other(tmp_path):
    start_take(tmp_path, 2).save_take()
    start_take(tmp_path, 2).save_take("faulty")
    counts = {"left": 2, "right": 1}
    assert list_remaining_prompts(["../sí", "ll"], read_takes(tmp_path), "Ana", counts, ["ll"]) == [
        ("../sí", "left", 2, 2, False),
        ("ll", "left", 1, 2, True),
        ("ll", "left", 2, 2, True),
        ("../sí", "right", 1, 1, False),
        ("ll", "right", 1, 1, True),
    ]
