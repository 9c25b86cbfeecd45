"""Export of an ensemble of word networks to one LiteRT file."""

from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np
from keras import ops

from sign_perception.core.arrays import FloatArray
from sign_perception.core.errors import SignPerceptionError
from sign_perception.features.segment import Segment
from sign_perception.features.word_inputs import build_word_inputs, sample_views
from sign_perception.recognition.words.word_network import WordNetwork
from sign_perception.training.litert import write_litert
from sign_perception.training.words.examples import Sign
from sign_perception.training.words.network import make_input_layers

MAX_SCORE_ERROR = 1.0
"""The largest difference from Keras that int8 weights and activations explain."""
ABSENT_LOGIT = -1e4
PREDICTION_BATCH_SIZE = 100


def export_word_networks(
    networks: Sequence[keras.Model],
    signs: Sequence[Sign],
    labels: Sequence[str],
    path: Path,
    test_segments: Sequence[Segment],
) -> WordNetwork:
    """Write the mean of `networks` to `path`, and compare it with Keras on `test_segments`.

    It has one score for each of `labels`, and one for "not a sign".
    """
    ensemble = build_ensemble(networks, signs, labels)
    write_litert(ensemble, path, uses_int8=True)
    exported = WordNetwork(path)
    for segment, expected in zip(
        test_segments, predict_scores(ensemble, test_segments), strict=True
    ):
        error = abs(exported.run_all_views(segment).scores - expected).max()
        if not error < MAX_SCORE_ERROR:
            raise SignPerceptionError(f"{path}: its scores differ from Keras's by {error:.2f}")
    return exported


def predict_scores(model: keras.Model, segments: Sequence[Segment]) -> FloatArray:
    """Return the scores (N, labels + 1) of `segments`, averaged over views as in recognition."""
    scores = []
    for start in range(0, len(segments), PREDICTION_BATCH_SIZE):
        batch = segments[start : start + PREDICTION_BATCH_SIZE]
        limbs, weights = map(np.stack, zip(*map(sample_views, batch), strict=True))
        by_view = np.asarray(model(build_word_inputs(np.concatenate(limbs)))["scores"])
        scores.append(np.einsum("nv,nvs->ns", weights, by_view.reshape(*weights.shape, -1)))
    return np.concatenate(scores, dtype=np.float32)


def build_ensemble(
    networks: Sequence[keras.Model], signs: Sequence[Sign], labels: Sequence[str]
) -> keras.Model:
    """Return a model whose word scores and embedding cosines are the means of those of `networks`.

    A word's score is the log-sum-exp of the scores of its signs.
    """
    inputs = make_input_layers()
    outputs = [network(inputs) for network in networks]
    embedding = ops.concatenate([output["embedding"] for output in outputs], axis=-1)
    sign_scores = sum(output["scores"] for output in outputs) / len(outputs)

    classes_by_word: dict[str, list[int]] = {word: [] for word in labels}
    for index, (word, _) in enumerate(signs):
        classes_by_word[word].append(index)
    groups = [*classes_by_word.values(), [len(signs)]]
    width = max(map(len, groups))
    table = np.array([group + [len(signs) + 1] * (width - len(group)) for group in groups])
    padded = ops.pad(sign_scores, [(0, 0), (0, 1)], constant_values=ABSENT_LOGIT)
    scores = ops.logsumexp(ops.take(padded, table.T.astype(np.int32), axis=1), axis=1)
    return keras.Model(inputs, {"embedding": embedding / len(outputs) ** 0.5, "scores": scores})
