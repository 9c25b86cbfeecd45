"""The format version of stored files, and the JSON descriptions that carry one."""

import json
from pathlib import Path
from typing import Any, TypeVar

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import write_atomically

Description = TypeVar("Description")

DESCRIPTION_FORMAT = 1


def check_format_version(
    source: str | Path, version: object, supported: int, *, key: str = "format"
) -> None:
    """Raise `SignPerceptionError` unless `version` is between 1 and `supported`.

    `version` is the value that `source` stores under `key`. It is a number or its text, in which
    a spreadsheet may have turned "1" into "1.0".
    """
    if str(version).removesuffix(".0") not in map(str, range(1, supported + 1)):
        raise SignPerceptionError(
            f"{source}: {key} {version!r}, and this release reads {supported}: "
            "upgrade sign_perception"
        )


def write_description(path: Path, **fields: Any) -> None:
    """Write `fields` and the format version to the JSON file `path`, atomically."""
    text = json.dumps({"format": DESCRIPTION_FORMAT, **fields}, indent=1, ensure_ascii=False)
    with write_atomically(path) as file:
        file.write(f"{text}\n".encode())


def read_description(
    path: Path, schema: type[Description], *, allow_extra_keys: bool = False
) -> Description:
    """Read the versioned JSON file `path` into the dataclass `schema`, and validate its types.

    Fields may be nested dataclasses. A `ValueError` from `__post_init__` is reported like a
    type error: with `path` and the location of the field.
    """
    from pydantic import ConfigDict, TypeAdapter, ValidationError  # Slow to import.

    config = ConfigDict(extra="ignore" if allow_extra_keys else "forbid", allow_inf_nan=False)
    # TypeAdapter accepts a config only for a type that is not itself a dataclass.
    adapter = TypeAdapter(list[schema], config=config)  # type: ignore[valid-type]
    try:
        fields = json.loads(path.read_bytes())
        check_format_version(path, fields.pop("format"), DESCRIPTION_FORMAT)
        return adapter.validate_python([fields])[0]
    except OSError as error:
        raise SignPerceptionError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        first_error = error.errors()[0]
        location = ".".join(map(str, first_error["loc"][1:]))
        message = first_error["msg"].removeprefix("Value error, ")
        detail = f"{location}: {message}" if location else message
        raise SignPerceptionError(f"{path}: damaged ({detail})") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise SignPerceptionError(f"{path}: damaged ({error!r})") from error
