"""The `dialogue` node, an example to copy: a receptionist that serves one visitor after another."""

import sys
from typing import Any

from sign_perception.nodes.client import DialogueClient
from sign_perception.nodes.dialogue_runner import run_dialogue

STAFF = ["Fátima Ruiz", "Marco", "Julia", "Leo"]
MIN_CONFIDENCE = 0.8
"""An answer with a lower confidence is confirmed by a second question."""


async def ask_with_retries(client: DialogueClient, prompt: str, **options: Any) -> str:
    """Return the visitor's answer, or an empty string if they left or three attempts failed."""
    for prefix in ("", "Sorry, I missed that. ", "Let us try once more. "):
        answer = await client.ask(prefix + prompt, **options)
        if answer.status == "answered" and answer.confidence >= MIN_CONFIDENCE:
            return str(answer.text)
        if text := answer.text:
            answer = await client.ask(f"Did you mean {text}?", ["Yes", "No"])
            if answer.text == "Yes":
                return str(text)
        if answer.status not in ("answered", "timeout"):
            break
    return ""


async def serve_visitors(client: DialogueClient, staff: list[str]) -> None:
    while visitor := await client.wait_for_signer():
        host = await ask_with_retries(client, "Who are you visiting?", choices=staff)
        room = host and await ask_with_retries(client, "Which room number?", mode="digits")
        if room:
            client.show_text(f"Thank you. {host} will meet you in room {room}.")
        elif client.status.signer_id == visitor.signer_id:
            client.show_text("Please wait here. A colleague will help you.")
        await client.wait_for_departure(visitor)
        client.show_text("")


def main() -> int:
    return run_dialogue(serve_visitors, staff=STAFF)


if __name__ == "__main__":
    sys.exit(main())
