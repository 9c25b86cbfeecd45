"""Training of the triangle paper's hand and face detector: a CenterNet on part of MobileNetV2."""

from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops

from sign_perception.core.arrays import FloatArray, Image
from sign_perception.core.formats import write_description
from sign_perception.core.observation import Box
from sign_perception.papers.box_tracker import (
    DETECTOR_CLASSES,
    DETECTOR_DESCRIPTION_FILE,
    DETECTOR_NETWORK_FILE,
    BoxDetector,
    decode_boxes,
    letterbox_image,
)
from sign_perception.tracking.region import Region
from sign_perception.training.litert import write_verified_litert
from sign_perception.training.optimise import (
    TrainingRun,
    compile_network,
    make_cosine_schedule,
    run_steps,
)
from sign_perception.training.papers.boxed_images import BoxedImage
from sign_perception.training.papers.detector_examples import (
    INPUT_SIDE_PX,
    augment_example,
    build_target_maps,
)
from sign_perception.training.papers.detector_metrics import (
    compute_class_precisions,
    match_detections,
)
from sign_perception.training.papers.imagenet import build_backbone
from sign_perception.training.papers.networks import Tensor
from sign_perception.training.papers.tables import MOBILENET
from sign_perception.training.plan import TrainingPlan
from sign_perception.training.progress import (
    LearningCurve,
    describe_schedule,
    write_learning_curve,
)

CROP_SIDE_PX = 224
"""The network is fully convolutional, so it trains on crops of its input."""
DEFAULT_STEP_COUNT = 10_000
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.05
THREAD_COUNT = 4
MAX_CURVE_IMAGES = 300
DECODER_WIDTH = 64
PYRAMID_LAYERS = ("block_12_add", "block_5_add", "block_2_add")
"""MobileNetV2's outputs at strides of 16, 8 and 4."""
INITIAL_HEAT_LOGIT = -3.0
DEFAULT_THRESHOLD = 0.5
MAX_IOU = 0.4


def train_detector(
    train_images: Sequence[BoxedImage],
    val_images: Sequence[BoxedImage],
    weights: str,
    batch_size: int,
    plan: TrainingPlan,
    output_directory: Path,
) -> str:
    """Train a detector, write it to `output_directory`, and return a line for the model card."""
    step_count = plan.steps or DEFAULT_STEP_COUNT
    checkpoint = plan.work_directory / "detector.npz"
    run = TrainingRun(step_count, plan.seed, checkpoint, thread_count=THREAD_COUNT)
    network, curve = fit_detector(train_images, val_images, weights, batch_size, run)
    output_directory.mkdir(parents=True, exist_ok=True)
    image = keras.Input((INPUT_SIDE_PX, INPUT_SIDE_PX, 3), name="picture")
    write_verified_litert(
        keras.Model({"picture": image}, {"maps": network(image)}),
        output_directory / DETECTOR_NETWORK_FILE,
        {"picture": letterbox_image(val_images[0].load_image(), INPUT_SIDE_PX)[None]},
    )
    write_learning_curve(curve, output_directory, "detector")
    _write_threshold(output_directory, DEFAULT_THRESHOLD)
    matches = match_detections(BoxDetector(output_directory).detect_boxes, val_images)
    threshold = _find_best_threshold(*matches["hand"])
    _write_threshold(output_directory, threshold)
    precisions = compute_class_precisions(matches)
    return (
        f"A detector of {network.count_params():,} parameters, trained on {len(train_images)} "
        f"images {describe_schedule(step_count, curve)}, with a threshold of {threshold}. "
        f"AP50 on {len(val_images)} validation images: "
        + ", ".join(f"{name} {precision:.1%}" for name, precision in precisions.items())
    )


def fit_detector(
    train_images: Sequence[BoxedImage],
    val_images: Sequence[BoxedImage],
    weights: str,
    batch_size: int,
    run: TrainingRun,
) -> tuple[keras.Model, LearningCurve]:
    """Return the network with the best mAP50 on a sample of `val_images`, and its curve."""
    keras.utils.set_random_seed(run.seed)
    network = build_detector_network(weights)

    def sample_batch(rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        batch = (train_images[index] for index in rng.integers(len(train_images), size=batch_size))
        examples = [
            augment_example(image.load_image(), image.boxes, CROP_SIDE_PX, rng) for image in batch
        ]
        images = np.array([image for image, _ in examples])
        return images, np.array([build_target_maps(boxes, CROP_SIDE_PX) for _, boxes in examples])

    def detect_boxes(rgb: Image, min_score: float) -> list[list[Box]]:
        (maps,) = network.predict_on_batch(letterbox_image(rgb, INPUT_SIDE_PX)[None])
        return decode_boxes(maps.astype(np.float32), min_score, Region.from_image(rgb))

    def validate() -> dict[str, float]:
        images = val_images[:: len(val_images) // MAX_CURVE_IMAGES + 1]
        precisions = compute_class_precisions(match_detections(detect_boxes, images))
        return {"score": sum(precisions.values()) / len(precisions), **precisions}

    schedule = make_cosine_schedule(run.steps, LEARNING_RATE)
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=WEIGHT_DECAY)
    compile_network(network, optimizer, _compute_loss)
    return network, run_steps(network, sample_batch, run, validate)


def build_detector_network(weights: str) -> keras.Model:
    """Build the network from an image of any size to its maps, as `decode_boxes` reads them."""
    backbone = build_backbone(MOBILENET.application, (None, None, 3), weights, "body")
    for layer in backbone.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.9
    hidden = None
    for name in PYRAMID_LAYERS:
        lateral = layers.Conv2D(DECODER_WIDTH, 1, use_bias=False)(backbone.get_layer(name).output)
        lateral = layers.BatchNormalization(momentum=0.9)(lateral)
        if hidden is not None:
            lateral = lateral + layers.UpSampling2D(interpolation="bilinear")(hidden)
        hidden = layers.SeparableConv2D(DECODER_WIDTH, 3, padding="same", use_bias=False)(lateral)
        hidden = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(hidden))
    heat = layers.Conv2D(
        len(DETECTOR_CLASSES), 1, bias_initializer=keras.initializers.Constant(INITIAL_HEAT_LOGIT)
    )(hidden)
    maps = ops.concatenate([heat, layers.Conv2D(4, 1)(hidden)], axis=-1)
    return keras.Model(backbone.input, maps)


def _compute_loss(targets: Tensor, outputs: Tensor) -> Tensor:
    """Return CenterNet's focal loss on the heat maps plus an L1 loss on sizes and offsets."""
    heat, logits = targets[..., :2], outputs[..., :2]
    peaks, probabilities = ops.cast(heat >= 1, "float32"), ops.sigmoid(logits)
    positive_loss = peaks * (1 - probabilities) ** 2 * ops.softplus(-logits)
    negative_loss = (1 - heat) ** 4 * probabilities**2 * ops.softplus(logits)
    heat_loss = ops.sum(positive_loss + negative_loss) / (ops.sum(peaks) + 1)
    weights = targets[..., 6:]
    errors = ops.abs(outputs[..., 2:] - targets[..., 2:6])
    box_loss = ops.sum(errors * weights * np.array([1, 1, 0.4, 0.4], np.float32))
    return heat_loss + box_loss / (ops.sum(weights) + 1)


def _find_best_threshold(detections: FloatArray, true_count: int) -> float:
    """Return the score threshold that maximises F1 over `detections` (N, 2)."""
    if not len(detections):
        return DEFAULT_THRESHOLD
    half_f1 = detections[:, 1].cumsum() / (np.arange(1, len(detections) + 1) + true_count)
    return round(float(np.clip(detections[half_f1.argmax(), 0], 0.1, 0.9)), 2)


def _write_threshold(directory: Path, threshold: float) -> None:
    write_description(directory / DETECTOR_DESCRIPTION_FILE, threshold=threshold, max_iou=MAX_IOU)
