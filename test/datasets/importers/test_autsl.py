from sign_perception.datasets.takes import read_takes
from support.datasets import write_video
from support.takes import run_cli

SAMPLES = ["train/signer0_sample1", "val/signer1_sample1", "test/signer6_sample2"]
LABEL_FILES = {
    "SignList_ClassId_TR_EN.csv": "ClassId,TR,EN\n0,abla,sister\n41,gule_gule,goodbye\n",
    "train_labels.csv": "\ufeffsigner0_sample1,41\n",
    "validation_labels/ground_truth.csv": '"signer1_sample1";"0"\n',
    "test_labels/ground_truth.csv": "signer6_sample2,0\r\n",
}


def test_autsl_is_imported_with_its_names_signers_and_splits(tmp_path, capsys):
    source, dataset = tmp_path / "autsl", tmp_path / "dataset"
    for index, sample in enumerate([*SAMPLES, "test/signer6_sample3"]):
        write_video(source / f"{sample}_color.mp4", 50 * index)
        write_video(source / f"{sample}_depth.mp4")
    for name, text in LABEL_FILES.items():
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text(text)
    status, _, stderr = run_cli(capsys, "dataset", "import", source, "--out", dataset)
    assert (status, "signer6_sample3_color.mp4: no label file names it" in stderr) == (1, True)
    assert {(take.label, take.signer, take.split) for take in read_takes(dataset)} == {
        ("gule gule", "signer0", "train"),
        ("abla", "signer1", "val"),
        ("abla", "signer6", "test"),
    }
