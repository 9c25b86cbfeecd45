"""LSE letters taught from three takes each, with no trained model."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import DATA
from benchmarks.letters import classify_samples, report_composed, report_stills
from benchmarks.spelling_data import compose_track, make_composer
from sign_perception.cli.main import main as run_cli
from sign_perception.core.event import Event
from sign_perception.datasets.importers.hand_shapes import read_hand_shape_samples
from sign_perception.datasets.takes import add_takes
from sign_perception.features.letter_take import LetterTake
from sign_perception.model_store.alphabet import Alphabet
from sign_perception.model_store.directories import get_model_directory
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.recognition.taught.taught_letters import TaughtLetterScorer
from sign_perception.training.letters.compose import Composer

PEOPLE = ("cerrato_g", "cerrato_l")
TAKE_COUNT = 3


def teach_composed_letters(alphabet: Alphabet, composer: Composer, directory: Path) -> Path:
    """Teach every letter from composed takes, and return the model directory."""
    random, rows = np.random.default_rng(0), []
    for index, (name, letter) in enumerate([*alphabet.letters.items()] * TAKE_COUNT):
        compose_track(composer, [name], random).write_file(directory / f"{index}.npz")
        moves = "yes" if letter.motions else "no"
        row = {"path": f"{index}.npz", "label": name, "signer": "composed", "kind": "letter"}
        rows.append(row | {"moves": moves})
    add_takes(directory, rows)
    model = directory / "model"
    run_cli(["teach", "--language", "ssp", "--alone", "--out", str(model), str(directory)])
    return model


def main() -> None:
    alphabet = Alphabet.read_directory(get_model_directory("letters", "ssp"))
    names = [name for names in alphabet.shapes.values() for name in names]
    samples = read_hand_shape_samples(DATA, names)
    photos = [item for item in samples if item.source in PEOPLE and len(item.readings)]
    results: dict[str, list[tuple[str, Event]]] = defaultdict(list)
    for person in PEOPLE:
        takes: list[tuple[str, LetterTake]] = []
        remaining = []
        for photo in photos:
            label = photo.name.removeprefix("lse/")
            take_count = sum(name == label for name, _ in takes)
            if photo.source == person and not photo.far and take_count < TAKE_COUNT:
                takes.append((label, LetterTake(photo.readings, moves=False)))
            else:
                remaining.append(photo)
        scorer = TaughtLetterScorer("ssp", takes, None)
        for source in PEOPLE:
            own = [photo for photo in remaining if photo.source == source]
            group = "the same person" if source == person else "the other person"
            results[group] += classify_samples(scorer, own, "lse")
        composer = make_composer(alphabet, samples, person, np.random.default_rng(0))
        with tempfile.TemporaryDirectory() as directory:
            model = teach_composed_letters(alphabet, composer, Path(directory))
            report_composed(load_recognizer(model=model), composer, [1.5])
    for group, group_results in results.items():
        report_stills(f"photos of {group}", group_results)


if __name__ == "__main__":
    main()
