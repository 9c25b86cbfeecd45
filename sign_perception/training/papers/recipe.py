"""The options of `train` and `tune` for the papers' architectures. TensorFlow is not needed."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.formats import read_description
from sign_perception.papers.channel_model import get_cnn_path
from sign_perception.training.papers import tables
from sign_perception.training.papers.tables import Backbone, Design


@dataclass(frozen=True)
class PaperOptions:
    """The command-line options of the same names. None selects the paper's value."""

    architecture: str
    from_scratch: bool = False
    epochs: int | None = None
    batch: int | None = None
    preprocessing: str | None = None
    copies: int | None = None
    efficientnet_weights: str | None = None
    mobilenet_weights: str | None = None
    cnns_from: Path | None = None
    fusion: str | None = None
    design: Path | None = None
    fine_tune: float | None = None
    letters: str | None = None

    def get_weights(self, backbone: Backbone) -> str:
        """Return the name of the ImageNet weights for `backbone`, or "" for random weights."""
        is_mobilenet = backbone == tables.MOBILENET
        requested = self.mobilenet_weights if is_mobilenet else self.efficientnet_weights
        return "" if self.from_scratch else requested or backbone.weights


@dataclass(frozen=True)
class Recipe:
    """The design and the training schedule of one of the triangle paper's models."""

    design: Design
    preprocessing: str = "stream"
    epochs: int | None = None
    """The length of the warm-up. None selects `tables.WARM_UP`."""
    batch: int = tables.BATCH_SIZE
    fine_tune: float = 0.0
    """The fraction of the paper's unfreezing epochs to run."""
    copies: int = 10
    weights: dict[str, str] = field(default_factory=dict)
    """The ImageNet weights of each channel that has a CNN, or "" for random weights."""
    cnns_from: Path | None = None
    """A model directory whose CNNs are reused unchanged, for the channels that it has."""

    @classmethod
    def from_options(cls, options: PaperOptions) -> Recipe:
        channels = tables.parse_channels(options.architecture)
        if options.cnns_from and not any(
            get_cnn_path(options.cnns_from, channel).exists() for channel in channels
        ):
            raise SignPerceptionError(
                f"{options.cnns_from}: it has no CNN for any channel of {options.architecture}"
            )
        design = read_description(options.design, Design) if options.design else Design({})
        stacks = {name: design.stacks.get(name, tables.TABLE_5[name]) for name in channels}
        overrides = {
            name: value
            for name in ("preprocessing", "epochs", "batch", "fine_tune", "copies", "cnns_from")
            if (value := getattr(options, name)) is not None
        }
        return cls(
            replace(design, stacks=stacks, fusion=options.fusion or design.fusion),
            weights={name: options.get_weights(cnn) for name, cnn in tables.BACKBONES.items()},
            **overrides,
        )
