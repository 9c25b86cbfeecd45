import json

import pytest

pytest.importorskip("tensorflow")

from sign_perception.core.track import Track
from sign_perception.pipeline.loader import load_recognizer
from sign_perception.training.words import user_words
from support.spelling import HandScript, read_spelling
from support.takes import make_sign_track, recognize_words, run_cli, write_dataset

SPANISH = {"por favor": "please", "sí": "yes", "ayuda": "help"}


def test_a_fine_tuned_model_resumes_reads_a_new_signer_and_rejects_other_signs(
    tmp_path, capsys, monkeypatch
):
    takes = [
        (label, f"s{seed}", make_sign_track(word, seed))
        for label, word in SPANISH.items()
        for seed in range(3)
    ]
    takes.append(("no", "tester", make_sign_track("no"), {"split": "test"}))
    arguments = [
        "train",
        "--language",
        "ssp",
        "--out",
        out := tmp_path / "model",
        write_dataset(tmp_path / "set", takes),
    ]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(user_words, "train_words", lambda *_: 1 / 0)
        run_cli(capsys, *arguments, "--steps", 40)
    assert "unfinished run with other steps" in run_cli(capsys, *arguments, "--steps", 41)[2]
    status, stdout, _ = run_cli(capsys, *arguments, "--steps", 40)
    assert (status, "Trained on 6 takes, and calibrated on 3 takes by other" in stdout) == (
        0,
        True,
    )

    recognizer = load_recognizer(model=out)
    assert str(recognizer.models) == "3 words and 30 letters"
    words = [
        recognize_words(recognizer, make_sign_track(word, 7)) for word in (*SPANISH.values(), "no")
    ]
    assert words == [["por favor"], ["sí"], ["ayuda"], []]
    assert json.loads((out / "words-data.json").read_text())["signers"] == ["s0", "s1", "s2"]
    assert "research and trials only" in (out / "README.md").read_text()
    assert "exists already" in run_cli(capsys, *arguments)[2]


def test_an_alphabet_trained_from_a_few_takes_reads_a_new_speller(tmp_path, capsys):
    """The hands are the simulated signer's, under other names."""
    hands = {name: HandScript("ssp").form_letter(pose, 1) for name, pose in ("δc", "λl")}
    hands["ψ"] = HandScript("ssp").form_letter("l", 0.3).shake_hand().hold_pose(0.3)
    takes = [
        (name, f"s{palm_px}", Track.from_observations(hand.make_observations(palm_px=palm_px)))
        for name, hand in hands.items()
        for palm_px in (40, 60)
    ]
    arguments = ["train", "--language", "gss", "--out", tmp_path / "model", "--steps", 250]
    assert "moving: ψ" in run_cli(capsys, *arguments, write_dataset(tmp_path / "set", takes))[1]
    observations = (
        HandScript("ssp")
        .spell_letters("c l c")
        .form_letter("l", 0.1)
        .shake_hand()
        .hold_pose(0.3)
        .make_observations(left=True)
    )
    assert read_spelling(load_recognizer(model=tmp_path / "model"), observations) == (
        "δ λ δ ψ",
        ["δλδψ"],
    )
