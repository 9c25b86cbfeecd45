"""Data preparation for the default architecture, whose word and letter networks read keypoints.

TensorFlow is imported only once the dataset is valid, so that bad input is reported quickly.
"""

from functools import partial

from sign_perception.core.labels import NO_SIGN
from sign_perception.datasets.quality import extract_signs
from sign_perception.features.letter_take import LetterTake
from sign_perception.features.segment import Segment
from sign_perception.model_store.alphabet import load_shipped_alphabet
from sign_perception.training.dataset import TrainingDataset
from sign_perception.training.plan import ModelPart, TrainingPlan


def prepare_keypoint_parts(dataset: TrainingDataset, plan: TrainingPlan) -> list[ModelPart]:
    """Return a part for the words and a part for the letters, if `dataset` has them."""
    tracks = dataset.track_takes(dataset.read_takes())
    alphabet = load_shipped_alphabet(plan.language)
    signs = extract_signs(tracks, alphabet, dataset.on_error, impute_hands=False)
    examples = dataset.split_examples([(take, sign) for take, _, sign in signs])
    words = [(take, sign) for take, sign in examples if isinstance(sign, Segment)]
    letters = [(take, sign) for take, sign in examples if isinstance(sign, LetterTake)]
    letter_labels = {take.label for take, _ in letters}

    from sign_perception.training.letters.user_letters import train_letters
    from sign_perception.training.words.user_words import train_words

    parts = []
    if any(take.label != NO_SIGN for take, _ in words):
        takes = [take for take, _ in words]
        parts.append(ModelPart("words", takes, partial(train_words, words, plan)))
    if len(letter_labels) == 1:
        dataset.report_warning(
            f'"{min(letter_labels)}" is left out, because an alphabet needs at least two letters: '
            "set its kind to word"
        )
    elif letter_labels:
        takes = [take for take, _ in letters]
        parts.append(ModelPart("letters", takes, partial(train_letters, letters, plan)))
    return parts
