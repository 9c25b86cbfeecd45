"""The papers' architectures and training schedules, as data. TensorFlow is not needed."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MAX_UNITS = 4096
MAX_EPOCHS = 300
FUSIONS = ("early", "late", "meta")


@dataclass(frozen=True)
class RecurrentStack:
    """The recurrent layers of one channel. The field names are keys of `design.json`."""

    units: list[int]
    dropout: float
    bidirectional: bool = False
    attention: bool = True
    cell: str = "gru"

    def __post_init__(self) -> None:
        if not self.units or not all(0 < unit_count <= MAX_UNITS for unit_count in self.units):
            raise ValueError(f"units is {self.units}, and needs values from 1 to {MAX_UNITS}")
        if self.cell not in ("gru", "lstm"):
            raise ValueError(f"cell is {self.cell!r}, and must be gru or lstm")
        if not 0 <= self.dropout < 1:
            raise ValueError(f"dropout is {self.dropout}, and must be at least 0 and below 1")


@dataclass(frozen=True)
class Design:
    """A model of the triangle paper: its channels and their fusion, as in `design.json`."""

    stacks: dict[str, RecurrentStack]
    fusion: str = "early"
    meta_units: list[int] = field(default_factory=lambda: [256])
    meta_dropout: float = 0.2

    def __post_init__(self) -> None:
        if self.fusion not in FUSIONS:
            raise ValueError(f"fusion is {self.fusion!r}, and must be one of {', '.join(FUSIONS)}")


class Backbone(NamedTuple):
    application: str
    """The network's name in `keras.applications`."""
    weights: str
    """The name of its ImageNet weights on huggingface.co."""
    stages: tuple[tuple[str, int], ...]
    """The first unfrozen layer and the epoch count of each fine-tuning stage (section 3.9)."""


class Duration(NamedTuple):
    """The default length of a training run."""

    epochs: int
    """The paper's number of epochs."""
    min_steps: int
    """A dataset far smaller than the paper's needs more epochs to converge: this many steps."""

    def count_steps(self, take_count: int, batch_size: int, epochs: int | None) -> int:
        """Return the number of steps of `epochs`, or by default of this duration."""
        epoch_steps = math.ceil(take_count / batch_size)
        if epochs:
            return epochs * epoch_steps
        return max(self.epochs * epoch_steps, min(self.min_steps, MAX_EPOCHS * epoch_steps))


class SearchRange(NamedTuple):
    max_layers: int
    min_units: int
    max_units: int


TABLE_5 = {
    "hands": RecurrentStack([288], 0.25, bidirectional=True),
    "face": RecurrentStack([384, 320, 192], 0.05),
    "triangle": RecurrentStack([320, 192], 0.10),
    "figure": RecurrentStack([288, 416], 0.25, bidirectional=True),
}
TABLES_3_AND_4 = {
    "hands": SearchRange(5, 32, 512),
    "face": SearchRange(3, 64, 448),
    "triangle": SearchRange(3, 64, 320),
    "figure": SearchRange(4, 32, 512),
}
META_SEARCH_RANGE = SearchRange(2, 64, 512)
DROPOUT_RANGE = (0.05, 0.40)
# The stages start at the paper's layers 221, 162, 119 and 75 of EfficientNet, and 143 of MobileNet.
EFFICIENTNET = Backbone(
    "EfficientNetB0",
    "timm/efficientnet_b0.ra_in1k",
    (
        ("block7a_expand_conv", 40),
        ("block6a_expand_conv", 35),
        ("block5a_expand_conv", 35),
        ("block4a_expand_conv", 30),
    ),
)
MOBILENET = Backbone("MobileNetV2", "timm/mobilenetv2_100.ra_in1k", (("block_16_expand", 40),))
BACKBONES = {"hands": EFFICIENTNET, "face": EFFICIENTNET, "figure": MOBILENET}
WARM_UP = Duration(40, 1500)
BATCH_SIZE = 30
LEARNING_RATE = 1e-3
WEIGHT_DECAY = 0.05
LABEL_SMOOTHING = 0.1
FINE_TUNING_RATES = (1e-5, 1e-3)
DETECTOR = "centernet"

# Each layer is (kind, size) or (kind, filter count, kernel side). The LSE paper's text gives no
# strides; with a stride of 1, LSE-CNN1 would have over 400 million parameters.
LSE_CUSTOM_NETWORKS: dict[str, list[tuple[Any, ...]]] = {
    "lse-cnn1": [*(("strided", filters, 5) for filters in (20, 20, 50, 50)), ("dense", 200)],
    "lse-cnn2": [("strided", 64, 3), ("strided", 32, 3)],
    "lse-cnn3": [("pooled", filters, 3) for filters in (16, 32, 64, 128, 256)],
    "lse-rnn1": [("lstm", 32)],
    "lse-rnn2": [("lstm", 32), ("lstm", 32)],
}
LSE_STANDARD_NETWORKS = {
    "vgg16": "VGG16",
    "inception-v3": "InceptionV3",
    "xception": "Xception",
    "resnet50": "ResNet50",
    "efficientnet-b3": "EfficientNetB3",
}
LSE_NETWORKS = (*LSE_CUSTOM_NETWORKS, *LSE_STANDARD_NETWORKS)
LSE_DURATIONS = {"static": Duration(50, 6000), "all": Duration(100, 8000)}
LSE_BATCH_SIZE = 32


def parse_channels(architecture: str) -> list[str]:
    """Return the channels of a name such as `hands+triangle`, or [] for any other architecture."""
    names = architecture.split("+")
    return [name for name in TABLE_5 if name in names] if TABLE_5.keys() >= set(names) else []


def build_paper_design(architecture: str) -> Design:
    """Return the design of Table 5 for the channels of `architecture`."""
    return Design({channel: TABLE_5[channel] for channel in parse_channels(architecture)})


def is_recurrent(architecture: str) -> bool:
    return any(kind == "lstm" for kind, *_ in LSE_CUSTOM_NETWORKS.get(architecture, ()))
