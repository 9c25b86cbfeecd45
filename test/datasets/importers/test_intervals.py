from types import SimpleNamespace

import pytest

from sign_perception import SignPerceptionError
from sign_perception.datasets.importers.intervals import read_intervals_from_table


def read_start_s(tmp_path, cell, bag_duration_s):
    (tmp_path / "times.csv").write_text(f"start;end;label\n{cell};2000;a\n")
    bag = SimpleNamespace(start_ns=0, end_ns=bag_duration_s * 10**9)
    return read_intervals_from_table(bag, tmp_path / "times.csv")[0].start_ns / 1e9


@pytest.mark.parametrize("cell", ["1204.5", "1204,5", "1,204.5", "1.204,5", "1\xa0204,5"])
def test_time_is_read_in_any_number_format(tmp_path, cell):
    assert read_start_s(tmp_path, cell, 2000) == 1204.5


def test_comma_before_three_digits_is_refused_only_if_both_readings_fit_the_bag(tmp_path):
    assert read_start_s(tmp_path, "1,204", 60) == 1.204
    with pytest.raises(SignPerceptionError, match=r"line 2.*write 1204 or 1\.204"):
        read_start_s(tmp_path, "1,204", 2000)
