import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from sign_perception.datasets.takes import read_takes
from sign_perception.sources.selection import open_source
from support.datasets import list_public_paths
from support.takes import run_cli

START_S = 1_700_000_000
LABELS_BY_SECOND = {1: "Hola", 2: "Hola", 3: "", 4: "adiós", 7: "adiós"}


def write_long_bag(path, storage):
    """Write nine seconds at 10 fps. The pixel values of each frame are its index."""
    is_ros1 = storage == "bag"
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    serialize, types = store.serialize_ros1 if is_ros1 else store.serialize_cdr, store.types
    if is_ros1:
        writer = rosbag1.Writer(path := path.with_suffix(".bag"))
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    with writer:
        images = writer.add_connection("/eye/image", "sensor_msgs/msg/Image", typestore=store)
        texts = writer.add_connection("/label", "std_msgs/msg/String", typestore=store)
        for index in range(90):
            time_ns = START_S * 10**9 + index * 10**8
            if index % 10 == 0 and (label := LABELS_BY_SECOND.get(index // 10)) is not None:
                writer.write(texts, time_ns, serialize(types[texts.msgtype](label), texts.msgtype))
            stamp = types["builtin_interfaces/msg/Time"](*divmod(time_ns, 10**9))
            header = types["std_msgs/msg/Header"](*[index] * is_ros1, stamp, "eye")
            image = types[images.msgtype](header, 4, 6, "rgb8", 0, 18, np.full(72, index, np.uint8))
            writer.write(images, time_ns, serialize(image, images.msgtype))
    return path


def list_frame_ranges(directory):
    ranges = []
    for take in read_takes(directory):
        indices = [frame.rgb.max() for frame in open_source(str(take.path)).frames]
        ranges.append((take.label, take.signer, indices[0], indices[-1]))
    return ranges


@pytest.fixture
def import_table(tmp_path, capsys):
    bag, times = write_long_bag(tmp_path / "long", "MCAP"), tmp_path / "times.csv"

    def run_import(text):
        times.write_text(text)
        options = ["--out", tmp_path / "dataset", "--times", times, "--signer", "ana"]
        return run_cli(capsys, "dataset", "import", bag, *options)

    return run_import


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3", "bag"])
def test_bag_is_cut_by_its_label_topic_and_only_once(tmp_path, capsys, storage):
    dataset = tmp_path / "dataset"
    command = ["dataset", "import", write_long_bag(tmp_path / "long", storage), "--out", dataset]
    assert "std_msgs/String: /label" in run_cli(capsys, *command)[2]
    command += ["--label-topic", "label", "--signer", "ana"]
    assert run_cli(capsys, *command)[0] == 0
    expected = [("hola", "ana", 10, 29), ("adiós", "ana", 40, 69), ("adiós", "ana", 70, 89)]
    assert list_frame_ranges(dataset) == expected
    assert not list_public_paths(dataset)
    assert "3 were there" in run_cli(capsys, *command)[1]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label,signer\n0.5,1.5,a,bea\n8,20,b,\n",
        "sep=;\nStart;End;Label;Signer\n0,5;1,5;a;bea\n8;20;b;\n",
        f"start,end,label,signer\n{START_S}.45,{START_S + 1}.45,a,bea\n{START_S + 7}.95,2e9,b,\n",
    ],
)
def test_bag_is_cut_by_a_table_of_times(tmp_path, import_table, text):
    import_table(text)
    assert list_frame_ranges(tmp_path / "dataset") == [("a", "bea", 5, 14), ("b", "ana", 80, 89)]


def test_corrected_table_replaces_the_takes_that_it_overlaps(tmp_path, import_table):
    import_table("start,end,label\n1,3,a\n4,5,b\n")
    assert "2 were updated" in import_table("start,end,label\n6,7,a\n1.5,3,a\n4,5,c\n")[1]
    expected = [("a", "ana", 15, 29), ("c", "ana", 40, 49), ("a", "ana", 60, 69)]
    assert list_frame_ranges(tmp_path / "dataset") == expected
    assert len(list(tmp_path.glob("dataset/*/*"))) == 3


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0:05,0:07,a", '"0:05" is not a time'),
        ("3,2,a", "before it ends"),
        ("50,60,a", "8.9 s"),
        ('3,4,"a\n5,6,b', "a quote"),
    ],
)
def test_invalid_table_imports_nothing(tmp_path, import_table, row, cause):
    status, _, stderr = import_table(f"start,end,label\n1,2,a\n{row}\n")
    assert (status, (tmp_path / "dataset").exists()) == (1, False)
    assert "line 3" in stderr
    assert cause in stderr
