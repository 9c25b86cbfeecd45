import numpy as np
import pytest

from sign_perception.model_store.words import Calibration, WordsDescription
from sign_perception.recognition.words.vocabulary import Vocabulary
from sign_perception.training.calibrate import find_lowest_threshold
from sign_perception.training.words.calibration import ScoredExamples, fit_calibration
from sign_perception.training.words.default_vocabulary import find_synonyms, select_words
from sign_perception.training.words.examples import Example
from sign_perception.training.words.folds import assign_folds


def make_example(*words, signer=""):
    return Example(None, {(word, ""): 1.0 for word in words}, signer, "dictionary")


def test_the_fitted_unknown_score_separates_known_signs_from_foreign_ones():
    """The best score is near 10 for a known sign, and near 6 for a foreign one."""
    rng, labels = np.random.default_rng(0), ["no", "yes"]
    scores = rng.normal(0, 0.5, (400, 3))
    scores[np.arange(400), np.arange(400) % 2] += np.repeat([10, 6], 200)
    words = [{labels[row % 2]} if row < 200 else set() for row in range(400)]
    examples = ScoredExamples(scores, words, ["foreign"] * 400, np.ones(400))
    initial = WordsDescription("ase", Calibration(1, 0.1, 1, 0.7, 0), labels, labels, [])
    grids = {"unknown_score": (0, 4, 6, 8, 10, 12), "temperature": (0.25, 1, 4)}
    calibration = fit_calibration(initial, examples, [[labels]], grids)
    assert calibration.unknown_score == 8
    fitted = Vocabulary(WordsDescription("ase", calibration, labels, labels, []), labels)
    confidences = fitted.compute_probabilities(scores).max(axis=1)
    assert np.mean(confidences[:200] > 0.7) > 0.98 > 0.02 > np.mean(confidences[200:] > 0.7)


def test_the_threshold_is_the_lowest_that_reaches_the_precision():
    outcomes = [(True, 0.9), (True, 0.7), (False, 0.645), (True, 0.6)]
    assert find_lowest_threshold(outcomes, 0.98, 0.5) == pytest.approx(0.65)


def test_only_words_that_share_most_of_their_clips_are_synonyms():
    clips = [make_example("eat", "food")] * 2 + [make_example("eat")] * 3
    clips += [make_example("like", "same")] + [make_example("like"), make_example("same")] * 3
    assert find_synonyms(clips) == [["eat", "food"]]


def test_a_failing_word_and_a_second_synonym_leave_the_default_vocabulary():
    rates = {"eat": [1.0], "food": [1.0], "fine": [0.0, 0.25], "open": [0.0, 1.0]}
    assert select_words(rates, [["eat", "food"]]) == ["eat", "open"]


def test_folds_keep_val_signers_apart_and_never_hold_out_a_main_signer():
    signers = ["main"] * 50 + ["val", *(f"s{index}" for index in range(8))]
    folds = assign_folds([make_example("yes", signer=signer) for signer in signers], {"val"})
    assert (folds.pop("val"), "main" in folds) == (0, False)
    assert sorted(folds.values()) == [1, 1, 2, 2, 3, 3, 4, 4]
