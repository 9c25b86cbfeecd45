import os
import sqlite3
from contextlib import closing
from functools import cache

import mcap.writer
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from sign_perception import SignPerceptionError
from sign_perception.core.keypoint_layout import encode_table
from sign_perception.sources.bag_keypoints import POINT_CLOUD_TYPE, read_stored_track
from sign_perception.sources.images import COMPRESSED_IMAGE_TYPE, RAW_IMAGE_TYPE
from sign_perception.sources.selection import open_source
from support.media import make_compressed_message, make_image, make_raw_message

RGB = make_image()
RAW = make_raw_message("rgb8", RGB)
PNG = make_compressed_message("png", RGB[..., ::-1])
DEPTH = make_raw_message("16UC1", np.zeros((8, 12), np.uint16))
ZSTD = make_compressed_message("zstd", RGB)
FRAME_COUNT = 8
STAMPS_S = 100 + np.arange(FRAME_COUNT) / 10
RECEIVE_TIMES_S = STAMPS_S + 400
SERVICE_DEFINITION = "=" * 80 + "\nSRV: arm/srv/Wave\nbool left\n---\nbool done\n"


@cache
def load_typestore(is_ros1):
    return get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)


def serialize_message(content, stamp_s, *, is_ros1=False):
    """Return the type and the bytes of an image message, or of a keypoint table."""
    store = load_typestore(is_ros1)
    stamp = store.types["builtin_interfaces/msg/Time"](*divmod(round(stamp_s * 1e9), 10**9))
    header = store.types["std_msgs/msg/Header"](*[0][:is_ros1], stamp, "camera")
    if isinstance(content, np.ndarray):
        data = content.view(np.uint8).ravel()
        type_name = POINT_CLOUD_TYPE
        fields = 1, len(content), [], False, 16, len(data), data, False
    elif hasattr(content, "format"):
        type_name, fields = COMPRESSED_IMAGE_TYPE, (content.format, content.data)
    else:
        data = np.frombuffer(content.data, np.uint8)
        type_name, fields = RAW_IMAGE_TYPE, (8, 12, content.encoding, 0, content.step, data)
    serialize = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    return type_name, bytes(serialize(store.types[type_name](header, *fields), type_name))


def write_bag(path, topics, storage="MCAP", *, compression="NONE", stamps_s=STAMPS_S, damaged=()):
    """Write `FRAME_COUNT` messages on each topic, and truncate those at the indices `damaged`."""
    if is_ros1 := storage == "ROS1":
        writer = rosbag1.Writer(path)
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        if not is_ros1:
            writer.add_connection(
                "/wave/_service_event",
                "arm/srv/Wave_Event",
                msgdef=SERVICE_DEFINITION,
                rihs01="RIHS01_" + "0" * 64,
            )
        for topic, content in topics.items():
            messages = [serialize_message(content, stamp, is_ros1=is_ros1) for stamp in stamps_s]
            store = load_typestore(is_ros1)
            connection = writer.add_connection(topic, messages[0][0], typestore=store)
            for index, (_, data) in enumerate(messages):
                time_ns = round(RECEIVE_TIMES_S[index] * 1e9)
                writer.write(connection, time_ns, data[:40] if index in damaged else data)
    return path


def write_mcap(path, indices, **options):
    """Write with the reference MCAP writer, one chunk per frame, beside an undefined schema."""
    with path.open("wb") as file:
        writer = mcap.writer.Writer(file, chunk_size=1, **options)
        writer.start("ros2")
        writer.register_channel("/event", "cdr", writer.register_schema("a/srv/B", "unknown", b""))
        schema_id = writer.register_schema(RAW_IMAGE_TYPE, "ros2msg", b"")
        channel_id = writer.register_channel("/image", "cdr", schema_id)
        for index in indices:
            time_ns = round(RECEIVE_TIMES_S[index] * 1e9)
            _, data = serialize_message(RAW, STAMPS_S[index])
            writer.add_message(channel_id, time_ns, data, time_ns)
        writer.finish()
    return path


def read_stamps_s(path, topic=""):
    frames = list(open_source(str(path), topic).frames)
    assert all((frame.rgb == RGB).all() for frame in frames)
    return [frame.stamp_s for frame in frames]


@pytest.mark.parametrize(
    ("name", "storage", "compression"),
    [
        ("take", "MCAP", "NONE"),
        ("take.bag", "MCAP", "STORAGE"),
        ("take", "MCAP", "FILE"),
        ("take", "MCAP", "MESSAGE"),
        ("take", "SQLITE3", "NONE"),
        ("take", "SQLITE3", "FILE"),
        ("take", "SQLITE3", "MESSAGE"),
        ("take.bag", "ROS1", "NONE"),
    ],
)
def test_a_bag_and_its_storage_file_give_the_frames_at_their_stamps(
    tmp_path, caplog, name, storage, compression
):
    (tmp_path / "old").mkdir()
    write_bag(tmp_path / "old" / name, {"/image": RAW}, storage, compression=compression)
    path = (tmp_path / "old").rename(tmp_path / os.fsdecode(b"a\xf1o #1?")) / name
    for readable_path in {path, *path.glob("take*")}:
        assert read_stamps_s(readable_path) == pytest.approx(STAMPS_S)
    assert not caplog.messages


@pytest.mark.parametrize(
    "topics",
    [
        {"/image": RAW, "/image/compressed": PNG, "/robot/sign_perception/annotated": RAW},
        {"/image": RAW, "/image/zstd": ZSTD},
        {"/image/compressed": PNG, "/image/zstd": ZSTD},
        {"/color": RAW, "/depth": DEPTH},
    ],
)
def test_the_only_colour_camera_is_selected(tmp_path, topics):
    assert read_stamps_s(write_bag(tmp_path / "take", topics)) == pytest.approx(STAMPS_S)


def test_a_bag_with_two_cameras_needs_bag_topic(tmp_path):
    path = write_bag(tmp_path / "take", {"/front": RAW, "/bottom": RAW})
    with pytest.raises(SignPerceptionError, match=r"bag_topic.*/bottom, /front"):
        open_source(str(path))
    assert len(read_stamps_s(path, "front")) == FRAME_COUNT


@pytest.mark.parametrize("stamp_s", [0, 5])
def test_constant_stamps_are_replaced_by_the_receive_times(tmp_path, caplog, stamp_s):
    topics = {"/image": RAW}, {"/sign_perception/keypoints": encode_table(None)}
    image_bag, keypoint_bag = (
        write_bag(tmp_path / str(index), content, stamps_s=[stamp_s] * FRAME_COUNT)
        for index, content in enumerate(topics)
    )
    assert read_stamps_s(image_bag) == pytest.approx(RECEIVE_TIMES_S)
    assert read_stored_track(keypoint_bag).stamps_s == pytest.approx(RECEIVE_TIMES_S)
    assert caplog.text.count("the receive times are used") == 2


def test_damaged_frames_are_skipped_with_one_warning(tmp_path, caplog):
    path = write_bag(tmp_path / "take", {"/image": RAW}, damaged=(0, 3))
    assert read_stamps_s(path) == pytest.approx(np.delete(STAMPS_S, [0, 3]))
    (warning,) = caplog.messages
    assert "skipped 2 of 8 frames" in warning


def test_a_bag_without_a_usable_frame_is_an_error(tmp_path):
    with pytest.raises(SignPerceptionError, match=r"/depth: no usable frames.*depth image"):
        read_stamps_s(write_bag(tmp_path / "take", {"/depth": DEPTH}))


@pytest.mark.parametrize(
    ("old_text", "new_text"),
    [
        ("storage_identifier: mcap", 'storage_identifier: ""'),
        ("offered_qos_profiles: []", "offered_qos_profiles: [{depth: 3}]"),
        ("take.mcap", "renamed.mcap"),
        ("version:", "[{"),
    ],
)
def test_edited_metadata_loses_no_frame(tmp_path, old_text, new_text):
    metadata_path = write_bag(tmp_path / "take", {"/image": RAW}) / "metadata.yaml"
    text = metadata_path.read_text()
    assert old_text in text
    metadata_path.write_text(text.replace(old_text, new_text))
    assert read_stamps_s(tmp_path / "take") == pytest.approx(STAMPS_S)


@pytest.mark.parametrize("options", [{}, {"use_chunking": False}, {"use_statistics": False}])
def test_an_unknown_schema_or_a_missing_index_loses_no_frame(tmp_path, caplog, options):
    path = write_mcap(tmp_path / "take.mcap", range(FRAME_COUNT), **options)
    assert read_stamps_s(path) == pytest.approx(STAMPS_S)
    assert not caplog.messages


def test_an_unknown_definition_encoding_in_sqlite3_loses_no_frame(tmp_path):
    path = write_bag(tmp_path / "take", {"/image": RAW}, "SQLITE3")
    with closing(sqlite3.connect(path / "take.db3")) as database, database:
        database.execute("UPDATE message_definitions SET encoding = 'unknown'")
    assert read_stamps_s(path) == pytest.approx(STAMPS_S)


def test_the_split_bag_of_a_killed_recorder_is_read_up_to_the_truncation(tmp_path, caplog):
    write_mcap(tmp_path / "take_9.mcap", range(4))
    last_path = write_mcap(tmp_path / "take_10.mcap", range(4, 8), use_chunking=False)
    os.truncate(last_path, last_path.read_bytes().rindex(RAW.data))
    assert read_stamps_s(tmp_path) == pytest.approx(STAMPS_S[:7])
    (warning,) = caplog.messages
    assert "take_10.mcap is truncated" in warning
