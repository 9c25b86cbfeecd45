import csv
import stat
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sign_perception import SignPerceptionError
from sign_perception.datasets import csv_records
from sign_perception.datasets.tables import read_table, write_table
from sign_perception.datasets.takes import add_takes, read_takes

CLEAN_INDEX = "path,label,signer\nañil/1.mp4,añil,007\nno/2.mp4,no,NA\n"
NOTES_INDEX = "path,label,signer,notes\na.mp4,a,ana,{}\nb.mp4,b,ana,{}\nc.mp4,c,ana,{}"


def list_rows(directory, *on_error):
    takes = read_takes(directory, *on_error)
    return [
        (take.path.relative_to(directory).as_posix(), take.label, take.signer) for take in takes
    ]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN_INDEX,
        "\ufeff" + CLEAN_INDEX.replace("\n", "\r\n"),
        CLEAN_INDEX.replace("\n", "\r"),
        CLEAN_INDEX.replace(",", ";") + ";;\n",
        CLEAN_INDEX.replace(",", "\t"),
        "\n" + CLEAN_INDEX.replace("path,label", "Path, LABEL ").replace("\nno", "\n\nno"),
        CLEAN_INDEX.replace("/", "\\").replace(",no,", ',"No " ,').replace("\n", ",\n"),
        unicodedata.normalize("NFD", CLEAN_INDEX),
        "sep=;\r\n" + CLEAN_INDEX.replace(",", ";"),
        'Takes of "May",,\n,,\n' + CLEAN_INDEX,
    ],
)
def test_index_reads_the_same_however_it_was_saved_and_after_an_addition(tmp_path, text):
    (tmp_path / "añil").mkdir()
    (tmp_path / "añil" / "1.mp4").touch()
    (tmp_path / "index.csv").write_bytes(text.encode())
    expected = [("añil/1.mp4", "añil", "007"), ("no/2.mp4", "no", "NA")]
    assert list_rows(tmp_path) == expected
    add_takes(tmp_path, [{"path": "3.mp4", "label": "a, b; c", "hand": "left"}])
    assert list_rows(tmp_path) == [*expected, ("3.mp4", "a, b; c", "")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"file,label\na,b\n", "'file,label' lacks path"),
        (CLEAN_INDEX.encode("cp1252"), "CSV UTF-8"),
        (b"p\0a\0t\0h\0", "CSV UTF-8"),
        (b"path,label,index_format\na.mp4,x,2\n", "upgrade"),
        (NOTES_INDEX.format('"bad light', "", "").encode(), "line 2: a quote"),
        (NOTES_INDEX.format("", "", '"bad light').encode(), "line 4: a quote"),
        (NOTES_INDEX.format('"bad light', '"dark', "").encode(), "line 2: a quote"),
        (NOTES_INDEX.format("", '"bad light', 'at 5"').encode(), "line 3: a quote"),
    ],
)
def test_unreadable_index_is_refused_with_its_cause_and_never_rewritten(tmp_path, content, cause):
    (tmp_path / "index.csv").write_bytes(content)
    with pytest.raises(SignPerceptionError, match=cause):
        read_takes(tmp_path)
    with pytest.raises(SignPerceptionError, match=cause):
        add_takes(tmp_path, [{"path": "new.mp4", "label": "new"}])
    assert (tmp_path / "index.csv").read_bytes() == content


def test_quoted_cell_can_span_lines(tmp_path):
    (tmp_path / "index.csv").write_text(
        NOTES_INDEX.format('"dim,\nfar, left, tired"', '5" away', "")
    )
    add_takes(tmp_path, [{"path": "d.mp4", "label": "d"}])
    notes = [take.columns["notes"] for take in read_takes(tmp_path)]
    assert notes == ["dim,\nfar, left, tired", '5" away', "", ""]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b.mp4,well, then,ana,", '"ana" is in a column with no name'),
        ("b.mp4,,", "the label is empty"),
        (f"b.mp4,{'x' * 101},", "limit of 100"),
        (",x,", "the path is empty"),
        ("b.mp4,x,tset", "split is one of train, val, test"),
    ],
)
def test_invalid_row_is_reported_and_the_others_are_used(tmp_path, row, cause):
    (tmp_path / "index.csv").write_text(f"path,label,split\na.mp4,a,\n{row}\n")
    add_takes(tmp_path, [{"path": "c.mp4", "label": "c"}])
    errors = []
    assert [label for _, label, _ in list_rows(tmp_path, errors.append)] == ["a", "c"]
    assert ["line 3" in str(error) and cause in str(error) for error in errors] == [True]
    with pytest.raises(SignPerceptionError, match=cause):
        read_takes(tmp_path)


def test_index_over_the_row_limit_is_neither_read_nor_written(tmp_path, monkeypatch):
    (tmp_path / "index.csv").write_text(CLEAN_INDEX)
    monkeypatch.setattr(csv_records, "MAX_LINE_COUNT", 2)
    with pytest.raises(SignPerceptionError, match="limit of 2 rows"):
        add_takes(tmp_path, [{"path": "c.mp4", "label": "c"}])
    assert len(read_takes(tmp_path)) == 2
    monkeypatch.setattr(csv_records, "MAX_LINE_COUNT", 1)
    with pytest.raises(SignPerceptionError, match="limit of 1 rows"):
        read_takes(tmp_path)


@pytest.mark.parametrize("name", ["Index.csv", "index.CSV"])
def test_case_of_the_index_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_text(CLEAN_INDEX)
    add_takes(tmp_path, [{"path": "c.mp4", "label": "c"}])
    assert len(read_takes(tmp_path)) == 3
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["index.csv.txt", "index.xlsx", "index (1).csv"])
def test_misnamed_index_is_not_replaced_by_directory_names(tmp_path, name):
    (tmp_path / "hola").mkdir()
    (tmp_path / "hola" / "1.mp4").touch()
    (tmp_path / name).write_text(CLEAN_INDEX)
    with pytest.raises(SignPerceptionError, match="must be one") as error:
        read_takes(tmp_path)
    assert name in str(error.value)


def test_addition_keeps_the_encoding_delimiter_cells_and_mode(tmp_path):
    index = tmp_path / "index.csv"
    index.write_bytes("\ufeffLabel;path;Angle\r\nMañana;a.mp4;-15\r\n".encode())
    index.chmod(0o640)
    add_takes(tmp_path, [{"path": "b.mp4", "label": "b", "angle": "-7"}])
    expected = "\ufeffLabel;path;Angle;index_format\r\nMañana;a.mp4;-15;\r\nb;b.mp4;-7;1\r\n"
    assert index.read_bytes() == expected.encode()
    assert stat.S_IMODE(index.stat().st_mode) == 0o640


def test_no_added_cell_is_a_formula(tmp_path):
    labels = ["=1+1", "'=x", "@home", "-", "-1+1", "o'clock"]
    add_takes(tmp_path, [{"path": f"{label}.mp4", "label": label} for label in labels])
    assert [take.label for take in read_takes(tmp_path)] == labels
    cells = [cell for row in csv.reader((tmp_path / "index.csv").open()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("a1 ,;\t\"'=-ñ").map(str.strip), min_size=1, max_size=4))
def test_written_cells_are_read_back_unchanged(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    rows = [{"key": "1", "value": cell} for cell in cells]
    write_table(path, rows, ("key", "value"))
    assert list(read_table(path, ("key", "value")).values()) == rows


def test_label_directories_are_a_dataset_and_stay_listed_when_a_take_is_added(tmp_path):
    for name in ("Hola/a.MOV", "Hola/._a.MOV", "Hola/Thumbs.db", "b/ana/1.jpg", "notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    expected = [("Hola/a.MOV", "hola", ""), ("b/ana/1.jpg", "b", "")]
    assert list_rows(tmp_path) == expected
    (tmp_path / "b" / "2.jpg").touch()
    add_takes(tmp_path, [{"path": "b/2.jpg", "label": "b", "signer": "eva"}])
    assert list_rows(tmp_path) == [*expected, ("b/2.jpg", "b", "eva")]


def test_dataset_without_takes_is_refused(tmp_path):
    (tmp_path / "index.csv").write_text("path,label\n")
    with pytest.raises(SignPerceptionError, match="no takes"):
        read_takes(tmp_path)
