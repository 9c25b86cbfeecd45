"""The JSON messages that the recognizer publishes to a dialogue."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from sign_perception.core.event import Ranking

AnswerStatus = Literal["answered", "timeout", "left", "cancelled", "invalid"]
Framing = Literal[
    "ok", "no_camera", "nobody", "too_near", "too_far", "face_out_of_frame", "too_dark"
]


@dataclass(frozen=True)
class Answer:
    """The outcome of one question. `text` and `by` are empty unless `status` is "answered"."""

    id: str | int
    """The question's id. It is a number only in the answer to an invalid question."""
    status: AnswerStatus
    text: str = ""
    by: Literal["", "sign", "spelled", "touch"] = ""
    confidence: float = 0.0
    alternatives: Ranking = field(default_factory=list)
    signer_id: int = 0
    reason: str = ""


@dataclass(frozen=True)
class SignerStatus:
    """The person in view. `signer_id` is 0 unless `present` is true."""

    present: bool = False
    signer_id: int = 0
    signing: bool = False
    partial_text: str = ""
    framing: Framing = "no_camera"


@dataclass(frozen=True)
class TrackerState:
    """What the tracker reports to the recognizer in addition to the keypoints."""

    enabled: bool = True
    too_dark: bool = False


Message = TypeVar("Message")
_get_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def decode_message(message_type: type[Message], text: str) -> Message | None:
    """Return the message in the JSON `text`, or None if it is not a `message_type`."""
    adapter: TypeAdapter[Message] = _get_adapter(message_type)
    try:
        return adapter.validate_json(text)
    except ValidationError:
        return None


def encode_message(message: Answer | SignerStatus | TrackerState) -> str:
    return json.dumps(asdict(message), ensure_ascii=False)
