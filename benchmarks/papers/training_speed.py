"""Training steps per CPU second for each family, in float32, in bfloat16 and with XLA."""

import time
from unittest.mock import patch

import keras
import numpy as np
import tensorflow as tf

from sign_perception.training import acceleration
from sign_perception.training.papers import centernet, tables
from sign_perception.training.papers.networks import build_lse_network, build_recurrent_network
from sign_perception.training.words.network import build_word_network
from sign_perception.training.words.recipe import Recipe

CLASS_COUNT = 30
WORD_BATCH_SIZE = 64
MODES = ("float32", "bfloat16", "xla")
TIMED_CPU_S = 2
CROP_SHAPE = (centernet.CROP_SIDE_PX, centernet.CROP_SIDE_PX, 3)


def time_training_steps() -> dict[str, dict[str, float]]:
    """Time each network on one thread and on constant batches, with a squared error as loss."""
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    design = tables.build_paper_design("hands+triangle")
    cases = {
        "keypoints": (_build_word_classifier, WORD_BATCH_SIZE, MODES),
        "hands+triangle": (lambda: build_recurrent_network(design, CLASS_COUNT), 32, MODES),
        "lse-cnn3": (lambda: build_lse_network("lse-cnn3", CLASS_COUNT), 32, MODES),
        "centernet": (_build_detector, 8, MODES[:2]),  # With XLA it did not finish in minutes.
    }
    return {
        name: {mode: _measure_step_rate(build_network(), batch_size, mode) for mode in modes}
        for name, (build_network, batch_size, modes) in cases.items()
    }


def _build_word_classifier() -> keras.Model:
    network = build_word_network(CLASS_COUNT, Recipe(batch_size=WORD_BATCH_SIZE))
    return keras.Model(network.input, network.output["scores"])


def _build_detector() -> keras.Model:
    image = keras.Input(CROP_SHAPE)
    return keras.Model(image, centernet.build_detector_network("")(image))


def _measure_step_rate(network: keras.Model, batch_size: int, mode: str) -> float:
    network.compile(keras.optimizers.AdamW(), "mse", jit_compile=mode == "xla")
    batch = keras.tree.map_structure(
        lambda tensor: np.ones((batch_size, *tensor.shape[1:]), np.float32),
        (network.input, network.output),
    )
    with (
        patch.object(acceleration, "is_bfloat16_faster", return_value=mode == "bfloat16"),
        acceleration.use_mixed_precision(network),
    ):
        network.train_on_batch(*batch)
        start_s, step_count = time.process_time(), 0
        while (elapsed_s := time.process_time() - start_s) < TIMED_CPU_S:
            network.train_on_batch(*batch)
            step_count += 1
    return round(step_count / elapsed_s, 2)
