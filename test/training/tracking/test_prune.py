import numpy as np
import pytest

from sign_perception.sources.sim.figure import Figure
from sign_perception.sources.sim.signer import load_tracks
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.hand import HAND_OUTPUT_COUNT, HandEstimator
from sign_perception.tracking.network import NetworkSet, RegionNetwork, prune_outputs
from sign_perception.tracking.weights import HAND_NETWORK, load_networks
from sign_perception.training.tracking.editable_graph import EditableGraph, Op
from sign_perception.training.tracking.prune import prune_inactive_channels
from sign_perception.training.tracking.quantise import quantise_network


def test_pruned_hand_network_is_smaller_and_gives_the_same_keypoints():
    networks, track = load_networks(), load_tracks()["please"]
    frame = FrameView(Figure().draw_frame(track[len(track) // 2]))
    region, *_ = HandEstimator(NetworkSet(networks)).detect_palms(frame, frame.get_full_region())
    model = prune_outputs(networks[HAND_NETWORK], HAND_OUTPUT_COUNT)
    crops = [frame.crop_raw(region, 224)]
    pruned = prune_inactive_channels(model, crops)
    expected, actual, quantised = (
        RegionNetwork(each).run_on_region(frame, region)[0]
        for each in (model, pruned, quantise_network(pruned, crops, Op.MEAN))
    )
    assert len(pruned) < 0.75 * len(EditableGraph(model).to_bytes())
    assert actual == pytest.approx(expected, abs=0.1)
    assert np.abs(quantised - expected).mean() < 1
