"""The triangle paper's networks, learning rate and ImageNet weights."""

import cv2
import numpy as np
import pytest

pytest.importorskip("tensorflow")

import matplotlib.cbook

from sign_perception.papers.channels import CHANNEL_SHAPES
from sign_perception.training.papers import imagenet, tables
from sign_perception.training.papers.networks import (
    build_end_to_end_network,
    build_recurrent_network,
)
from sign_perception.training.papers.schedule import TriangularSchedule

TABLE_6 = {
    "hands": 6_893_525,
    "triangle": 661_490,
    "figure": 7_641_074,
    "face": 6_986_453,
    "hands+face": 13_879_752,
    "hands+triangle": 7_554_789,
    "hands+figure": 14_534_373,
    "face+triangle": 7_647_717,
    "face+figure": 14_627_301,
    "hands+face+triangle": 14_541_016,
    "hands+face+figure": 21_520_600,
}


def test_the_parameter_counts_equal_table_6():
    cnns = {
        channel: imagenet.build_backbone(cnn.application, CHANNEL_SHAPES[channel], "", channel)
        for channel, cnn in tables.BACKBONES.items()
    }
    for name, count in TABLE_6.items():
        design = tables.build_paper_design(name)
        assert (
            build_end_to_end_network(cnns, build_recurrent_network(design, 226)).count_params()
            == count
        ), name


def test_late_fusion_averages_probabilities_and_the_meta_learner_adds_layers():
    stacks = {
        "triangle": tables.RecurrentStack([8], 0, cell="lstm"),
        "face": tables.RecurrentStack([8], 0, attention=False),
    }
    early, late, meta = (
        build_recurrent_network(tables.Design(stacks, fusion, [10]), 3) for fusion in tables.FUSIONS
    )
    inputs = {name: np.ones((1, *tensor.shape[1:])) for name, tensor in late.input.items()}
    assert np.exp(late(inputs)).sum() == pytest.approx(1, abs=1e-5)
    assert late.count_params() - early.count_params() == 3
    assert meta.count_params() - early.count_params() == (17 * 10 + 11 * 3) - 17 * 3


def test_the_triangular_rate_goes_up_and_down_between_the_papers_limits():
    rates = [float(TriangularSchedule(8)(step)) for step in (0, 2, 4, 6, 8)]
    assert rates == pytest.approx([1e-5, 5.05e-4, 1e-3, 5.05e-4, 1e-5])


@pytest.mark.heavy
@pytest.mark.parametrize("backbone", [tables.EFFICIENTNET, tables.MOBILENET])
def test_the_imagenet_weights_classify_a_photo_of_a_uniform(backbone):
    from safetensors.numpy import load_file

    network = imagenet.build_backbone(backbone.application, (224, 224, 3), backbone.weights, "body")
    photo = cv2.imread(matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    features = np.asarray(
        network(cv2.resize(photo[44:556, :, ::-1], (224, 224), interpolation=cv2.INTER_AREA)[None])
    )
    head = load_file(imagenet.fetch_weights_file(backbone.weights))
    best = (features @ head["classifier.weight"].T + head["classifier.bias"]).argmax()
    assert {457: "bow tie", 652: "military uniform"}.get(best)
