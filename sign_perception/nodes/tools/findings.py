"""The result of one check of `doctor`."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """One line of output. The verdict "FIX" makes `doctor` exit with status 1."""

    verdict: Literal["ok", "note", "FIX"]
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.verdict:<5}{self.subject}: {self.text}"
