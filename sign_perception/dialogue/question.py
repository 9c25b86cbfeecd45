"""A question, and its validation."""

import difflib
import re
from dataclasses import dataclass, fields
from typing import Annotated, Literal

from pydantic import Field, StrictBool, StrictStr, TypeAdapter, ValidationError
from pydantic_core import from_json

from sign_perception.core.errors import SignPerceptionError

MAX_QUESTION_BYTES = 1 << 20
MAX_CHOICES = 10_000
DEFAULT_TIMEOUT_S = 20.0
ID_PATTERN = re.compile(r'[{,]\s*"id"\s*:\s*("(?:[^"\\]|\\.)*"|-?\d{1,18})')

Choice = Annotated[StrictStr, Field(pattern=r"\S")]


@dataclass(frozen=True)
class Question:
    id: StrictStr
    prompt: StrictStr = ""
    choices: tuple[Choice, ...] = ()
    mode: Literal["auto", "words", "letters", "digits"] = "auto"
    timeout_s: Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)] = DEFAULT_TIMEOUT_S
    cancel: StrictBool = False


@dataclass(frozen=True)
class Touch:
    """An answer that was tapped or typed on the screen."""

    id: str
    text: str


class InvalidQuestionError(SignPerceptionError):
    """`question_id` is the `id` of the invalid question, or an empty string if it has none."""

    def __init__(self, question_id: str | int, reason: str) -> None:
        super().__init__(reason)
        self.question_id = question_id


_QUESTION_ADAPTER, _TOUCH_ADAPTER = TypeAdapter(Question), TypeAdapter(Touch)
_FIELD_NAMES = [field.name for field in fields(Question)]


def parse_question(text: str) -> Question:
    """Return the question in the JSON `text`, or raise `InvalidQuestionError`.

    A field that is null has its default. An unknown field is ignored, unless it is a misspelling.
    """
    try:
        return _validate_question(text)
    except ValidationError as error:
        details = error.errors(include_input=False)[0]
        reason = f"{'.'.join(map(str, details['loc']))}: {details['msg']}"
    except SignPerceptionError as error:
        reason = str(error)
    except ValueError as error:
        reason = f"the question is not valid JSON: {error}"
    raise InvalidQuestionError(_recover_id(text), reason)


def parse_touch(text: str) -> Touch:
    try:
        return _TOUCH_ADAPTER.validate_json(text)
    except ValidationError as error:
        raise SignPerceptionError('a touch must be a JSON object with "id" and "text"') from error


def _validate_question(text: str) -> Question:
    if len(text) > MAX_QUESTION_BYTES or len(text.encode()) > MAX_QUESTION_BYTES:
        raise SignPerceptionError("the question is over the limit of 1 MiB")
    values = from_json(text)
    if not isinstance(values, dict):
        raise SignPerceptionError('the question must be a JSON object, such as {"id": "q1"}')
    if isinstance(choices := values.get("choices"), list) and len(choices) > MAX_CHOICES:
        raise SignPerceptionError(f"choices: over the limit of {MAX_CHOICES:,} entries")
    for name in _FIELD_NAMES:
        unknown_names = values.keys() - _FIELD_NAMES if name not in values else ()
        if matches := difflib.get_close_matches(name, unknown_names, n=1, cutoff=0.8):
            raise SignPerceptionError(f'{matches[0]}: no such field; did you mean "{name}"?')
    values = {key: value for key, value in values.items() if value is not None}
    return _QUESTION_ADAPTER.validate_python(values)


def _recover_id(text: str) -> str | int:
    """Return the `id` of an invalid question, also from malformed JSON, or an empty string."""
    match = ID_PATTERN.search(text)
    try:
        question_id: str | int = from_json(match[1]) if match else ""
    except ValueError:
        return ""
    return question_id
