"""Keras's EfficientNetB0 and MobileNetV2, with the ImageNet weights that timm publishes."""

import os
from pathlib import Path

import keras
import numpy as np
from keras import layers
from safetensors import SafetensorError
from safetensors.numpy import load_file

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path

MEAN = np.array([0.485, 0.456, 0.406], np.float32)
STD = np.array([0.229, 0.224, 0.225], np.float32)
BATCH_NORM_EPSILON = 1e-5
SQUEEZE_MODULES = ("se.conv_reduce", "se.conv_expand")
FIRST_BLOCK_MODULES = ("conv_dw", "bn1", *SQUEEZE_MODULES, "conv_pw", "bn2")
LATER_BLOCK_MODULES = ("conv_pw", "bn1", "conv_dw", "bn2", *SQUEEZE_MODULES, "conv_pwl", "bn3")
BATCH_NORM_ARRAYS = ("weight", "bias", "running_mean", "running_var")


def build_backbone(
    application: str, shape: tuple[int | None, ...], weights: str, name: str
) -> keras.Model:
    """Build a CNN from images (0 to 255) to pooled features. Empty `weights` means random ones."""
    image = keras.Input(shape, name="picture")
    scaling = layers.Rescaling(1 / 255 / STD, -MEAN / STD)
    has_builtin_scaling = application.startswith("Efficient")
    network = getattr(keras.applications, application)(
        include_top=False,
        weights=None,
        input_tensor=image if has_builtin_scaling else scaling(image),
        input_shape=shape,
        pooling="avg",
    )
    if weights:
        try:
            _assign_weights(network, load_file(fetch_weights_file(weights)))
        except (KeyError, ValueError, SafetensorError) as error:
            raise SignPerceptionError(f"{weights}: not timm's weights of {application}") from error
    return keras.Model(image, network.output, name=f"{name}_cnn")


def fetch_weights_file(name: str) -> Path:
    """Return `name` if it is a file, or else download that model from huggingface.co once."""
    if (path := expand_path(name)).is_file():
        return path
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "model.safetensors")
        return Path(
            cached
            if isinstance(cached, str)
            else hf_hub_download(name, "model.safetensors", token=False)
        )
    except Exception as error:  # The hub's exceptions have no common base class.
        raise SignPerceptionError(
            f"cannot fetch the ImageNet weights {name} ({type(error).__name__}): download its "
            "model.safetensors elsewhere and pass that file, or train --from-scratch"
        ) from error


def _assign_weights(network: keras.Model, arrays: dict[str, FloatArray]) -> None:
    """Copy timm's `arrays` into `network`, and adopt timm's padding and normalisation."""
    blocks = sorted({tuple(map(int, key.split(".")[1:3])) for key in arrays if "blocks." in key})
    modules = ["conv_stem", "bn1"]
    for stage, block in blocks:
        modules += [
            f"blocks.{stage}.{block}.{part}"
            for part in (LATER_BLOCK_MODULES if stage else FIRST_BLOCK_MODULES)
        ]
    modules = [name for name in (*modules, "conv_head", "bn2") if f"{name}.weight" in arrays]
    weighted_layers = []
    for layer in network.layers:
        if isinstance(layer, layers.ZeroPadding2D):
            layer.padding = tuple((max(sides),) * 2 for sides in layer.padding)
        elif isinstance(layer, layers.Normalization):
            layer.set_weights([MEAN, STD**2, np.array(0)])
            layer.finalize_state()
        elif layer.weights:
            weighted_layers.append(layer)
    for layer, module in zip(weighted_layers, modules, strict=True):
        if isinstance(layer, layers.BatchNormalization):
            layer.epsilon = BATCH_NORM_EPSILON
            layer.set_weights([arrays[f"{module}.{part}"] for part in BATCH_NORM_ARRAYS])
        else:
            order = (2, 3, 0, 1) if isinstance(layer, layers.DepthwiseConv2D) else (2, 3, 1, 0)
            bias = [arrays[f"{module}.bias"]] if layer.use_bias else []
            layer.set_weights([arrays[f"{module}.weight"].transpose(order), *bias])
