import numpy as np
import pytest

pytest.importorskip("tensorflow")

import keras

from sign_perception.training import acceleration
from sign_perception.training.optimise import TrainingRun, run_steps, train_classifier


def test_an_interrupted_run_ends_with_the_weights_of_an_uninterrupted_one(tmp_path):
    def train_weights(checkpoint, batch_count=1000):
        keras.utils.set_random_seed(0)
        layers = [keras.Input((4,)), keras.layers.Dropout(0.5), keras.layers.Dense(2)]
        network, remaining = keras.Sequential(layers), list(range(batch_count))

        def sample_batch(rng):
            remaining.pop()
            return rng.random((8, 4)), np.eye(2)[rng.integers(2, size=8)]

        run = TrainingRun(250, 0, tmp_path / checkpoint)
        train_classifier(network, sample_batch, run, 0.01, 0.1, 0)
        return network.get_weights()[0]

    with pytest.raises(IndexError):
        train_weights("interrupted.npz", batch_count=130)
    resumed = train_weights("interrupted.npz", batch_count=150)
    assert np.array_equal(resumed, train_weights("uninterrupted.npz"))


def make_regression():
    keras.utils.set_random_seed(0)
    network = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
    network.compile("sgd", "mse")
    return network, lambda rng: (rng.random((8, 4)), rng.random((8, 1)))


def test_a_resumed_run_keeps_the_weights_that_validated_best_before_it(tmp_path, capsys):
    run, weights = TrainingRun(40, 0, tmp_path / "run.npz"), []

    def validate():
        weights.append(network.get_weights()[0])
        return {"score": next(scores)}

    network, sample_batch = make_regression()
    scores = (1 / value for value in (1, 0))
    with pytest.raises(ZeroDivisionError):
        run_steps(network, sample_batch, run, validate)
    network, _ = make_regression()
    scores = iter([0.5] * 19)
    curve = run_steps(network, sample_batch, run, validate)
    assert [row["step"] for row in curve] == list(range(2, 41, 2))
    assert np.array_equal(network.get_weights()[0], weights[0])
    assert not np.array_equal(weights[-1], weights[0])
    assert "run: 38 steps, expected to take 00:" in capsys.readouterr().err


def test_mixed_precision_ends_with_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(acceleration, "is_bfloat16_faster", lambda _: True)
    network, sample_batch = make_regression()

    def validate():
        assert network.predict_on_batch(np.ones((1, 4))).dtype.name == "bfloat16"
        return {"score": 0}

    run = TrainingRun(1, 0, tmp_path / "run.npz", mixed_precision=True)
    assert len(run_steps(network, sample_batch, run, validate)) == 1
    assert network.predict_on_batch(np.ones((1, 4))).dtype == np.float32


def test_prefetched_batches_do_not_depend_on_the_thread_count():
    serial, parallel = (
        list(acceleration.prefetch_batches(lambda rng: rng.random(), 0, range(9), thread_count))
        for thread_count in (1, 4)
    )
    assert (parallel, len(set(serial))) == (serial, 9)
