"""The signers and takes that a model was trained on, so that `evaluate` can detect leakage."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sign_perception.core.formats import read_description, write_description

HASH_PREFIX_LENGTH = 12


@dataclass(frozen=True)
class Provenance:
    """`signers` are case-folded names, and `takes` are prefixes of content hashes."""

    signers: frozenset[str]
    takes: frozenset[str]

    @classmethod
    def from_takes(cls, signers: Iterable[str], takes: Iterable[str] = ()) -> Provenance:
        """Return the provenance of signer names and content hashes, ignoring empty ones."""
        names = frozenset(signer.casefold() for signer in signers) - {""}
        return cls(names, frozenset(take[:HASH_PREFIX_LENGTH] for take in takes) - {""})

    @classmethod
    def read_directory(cls, directory: Path, kind: str) -> Provenance | None:
        """Return the provenance of the model of `kind` ("words" or "letters"), if it is stored."""
        path = _get_provenance_path(directory, kind)
        return read_description(path, cls) if path.exists() else None

    def write_directory(self, directory: Path, kind: str) -> None:
        path = _get_provenance_path(directory, kind)
        write_description(path, signers=sorted(self.signers), takes=sorted(self.takes))

    def has_signer(self, signer: str) -> bool:
        return signer.casefold() in self.signers

    def has_take(self, content_hash: str) -> bool:
        return content_hash[:HASH_PREFIX_LENGTH] in self.takes


def _get_provenance_path(directory: Path, kind: str) -> Path:
    return directory / f"{kind}-data.json"
