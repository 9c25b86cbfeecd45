"""The hyperparameters of a word network and of its training."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of the first shipped network, from which fine-tuning starts."""

    width: int = 256
    blocks: str = "cca"
    """The residual blocks: c is a convolution over time, and a is self-attention."""
    dropout: float = 0.15
    batch_size: int = 256
    learning_rate: float = 5e-3
    weight_decay: float = 0.25
    uses_mixup: bool = True
    near_miss_fraction: float = 0.05
    """The fraction of rows that get another sign's hand shape, and are then not a sign."""


ENSEMBLE_RECIPES = (Recipe(), Recipe(width=192, blocks="ccacca"))
"""The members of the shipped ensemble. They differ so that their errors are less correlated."""
