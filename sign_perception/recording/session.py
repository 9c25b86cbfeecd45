"""The guided recording session: prompt, count down, record, check, and offer a redo.

The signer stands out of reach of the keyboard, so the session advances by itself, and it deletes
a take only when a key requests it.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sign_perception.core.config.gate import GateConfig
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import NO_SIGN
from sign_perception.core.track import StampedObservation, Track
from sign_perception.datasets.messages import serialize_keypoints
from sign_perception.datasets.quality import assess_take
from sign_perception.datasets.takes import FAULTY_STATUS
from sign_perception.features.hand_imputation import ImputingNormalizer
from sign_perception.features.segmenter import Segmenter
from sign_perception.recording.preview import EndOfStreamError, Preview, QuitError
from sign_perception.recording.prompts import Prompt
from sign_perception.recording.screens import AMBER, BLUE, GREEN, RED, Cue
from sign_perception.recording.take_recording import TakeRecording

LETTER_DURATION_S = 3.0
MAX_WORD_DURATION_S = GateConfig.max_sign_s + 2
TAIL_DURATION_S = 0.3
NOTICE_DURATION_S = 4.0
"""How long a warning or a change of hand is shown."""
MAX_ATTEMPT_COUNT = 3
"""After this many faulty takes in a row, the session waits for a key."""
REDO_KEY, SKIP_KEY, KEEP_KEY = "r", "s", "k"
KEY_HELP = "r redo, s skip, space pause, q quit"
FAULT = "fault"


@dataclass(frozen=True)
class SessionOptions:
    dataset: Path
    signer: str
    keypoints_only: bool
    take_duration_s: float
    """With 0, the motion gate ends the take of a word."""
    countdown_s: float
    review_s: float


class RecordingSession:
    def __init__(self, options: SessionOptions, preview: Preview) -> None:
        self._options, self._preview = options, preview

    def record_prompts(self, prompts: Sequence[Prompt]) -> None:
        """Record or skip every prompt. `QuitError` or `EndOfStreamError` ends it earlier."""
        content = "keypoints and no video" if self._options.keypoints_only else "video of you"
        disclosure = f"Each take stores {content} in {self._options.dataset}"
        while self._preview.image is None:
            self._preview.run_step(Cue("", "Waiting for the camera", "q quit", BLUE))
        hand = ""
        for number, prompt in enumerate(prompts, 1):
            if prompt.hand != hand:
                title, detail = f"{prompt.hand.capitalize()} hand", f"{disclosure}. {KEY_HELP}"
                duration_s = min(math.inf if hand else self._options.countdown_s, NOTICE_DURATION_S)
                self._preview.wait_for_key(
                    Cue(title, "leads from now on", detail, AMBER), duration_s
                )
            hand = prompt.hand
            progress = f"take {prompt.take_number} of {prompt.take_count} ({number}/{len(prompts)})"
            self._record_prompt(prompt, f"{hand} hand, {progress}")

    def _record_prompt(self, prompt: Prompt, progress: str) -> None:
        fault_count = 0
        while self._run_countdown(prompt, progress) != SKIP_KEY:
            is_last_attempt = fault_count + 1 >= MAX_ATTEMPT_COUNT
            outcome = self._record_take(prompt, progress, is_last_attempt=is_last_attempt)
            if outcome not in (REDO_KEY, FAULT):
                return
            fault_count = fault_count + 1 if outcome == FAULT else 0

    def _run_countdown(self, prompt: Prompt, progress: str) -> str:
        remaining_s, key = self._options.countdown_s, ""
        while remaining_s > 0 and not key:
            instruction = f"Hands down: {math.ceil(remaining_s)}"
            cue = Cue(prompt.label, instruction, f"{progress}. {KEY_HELP}", BLUE)
            key = self._preview.wait_for_key(cue, min(remaining_s, 1), SKIP_KEY)
            remaining_s -= 1
        return key

    def _record_take(self, prompt: Prompt, progress: str, *, is_last_attempt: bool) -> str:
        """Return the key that ended the take, `FAULT`, or an empty string for a good take."""
        options, columns = self._options, {"kind": "letter"} if prompt.is_letter else {}
        take = TakeRecording(
            options.dataset, label=prompt.label, signer=options.signer, hand=prompt.hand, **columns
        )
        try:
            cue = Cue(prompt.label, "● Sign now", progress, RED)
            track, key, problem = self._capture_frames(take, prompt, cue)
        except BaseException as error:
            is_unwanted = isinstance(error, QuitError) or not take.frame_count
            take.discard_take() if is_unwanted else take.abandon_take()
            raise
        problem = problem or assess_take(track, prompt.label, is_letter=prompt.is_letter).problem
        try:
            if not key and problem:
                key = self._show_warning(prompt, problem, is_last_attempt=is_last_attempt)
            elif not key:
                with suppress(EndOfStreamError):  # The take is complete without its review.
                    cue = Cue(prompt.label, "✓ Good", KEY_HELP, GREEN)
                    key = self._preview.wait_for_key(cue, options.review_s, REDO_KEY)
        finally:
            if key in (REDO_KEY, SKIP_KEY):
                take.discard_take()
            else:
                take.save_take(FAULTY_STATUS if problem and key != KEEP_KEY else "")
        return key

    def _show_warning(self, prompt: Prompt, problem: str, *, is_last_attempt: bool) -> str:
        cause = problem.partition(":")[0].partition(" (")[0].capitalize()
        cue = Cue("Again", cause, f"{prompt.label}: {problem}. k keep, {KEY_HELP}", AMBER)
        keys = REDO_KEY + SKIP_KEY + KEEP_KEY
        if not is_last_attempt:
            return self._preview.wait_for_key(cue, NOTICE_DURATION_S, keys) or FAULT
        if not self._preview.screen.has_keys:
            raise SignPerceptionError(
                f'"{prompt.label}" failed {MAX_ATTEMPT_COUNT} times: {problem}. The takes are '
                f'kept with the status "{FAULTY_STATUS}"'
            )
        return self._preview.wait_for_key(cue._replace(title="Press r"), math.inf, keys)

    def _capture_frames(
        self, take: TakeRecording, prompt: Prompt, cue: Cue
    ) -> tuple[Track, str, str]:
        """Return the track, the key that interrupted it, and a problem if the sign is cut off."""
        preview, fixed_duration_s = self._preview, self._options.take_duration_s
        ends_with_sign = not (fixed_duration_s or prompt.is_letter or prompt.label == NO_SIGN)
        default_duration_s = LETTER_DURATION_S if prompt.is_letter else MAX_WORD_DURATION_S
        remaining_s = fixed_duration_s or default_duration_s
        segmenter, observations = Segmenter(ImputingNormalizer), list[StampedObservation]()
        key = problem = ""
        while remaining_s > 0:
            try:
                key = preview.run_step(cue)
            except EndOfStreamError:
                if not observations:
                    raise
                if segmenter.is_moving and prompt.label != NO_SIGN:
                    problem = "the source ended during the sign"
                break
            if key in (REDO_KEY, SKIP_KEY):
                break
            key = ""
            if preview.image_messages:
                self._write_frames(take, is_first=not observations)
                observations.append(preview.observation)
                remaining_s -= preview.step_s
                if segmenter.add_observation(*preview.observation) and ends_with_sign:
                    remaining_s = min(remaining_s, TAIL_DURATION_S)
        return Track.from_observations(observations), key, problem

    def _write_frames(self, take: TakeRecording, *, is_first: bool) -> None:
        images, camera_info = self._preview.image_messages, self._preview.camera_info
        if is_first and camera_info:
            take.write_message(camera_info._replace(receive_time_ns=images[0].receive_time_ns))
        for image in () if self._options.keypoints_only else images:
            take.write_message(image)
        header, time_ns = images[-1].deserialize_payload().header, images[-1].receive_time_ns
        take.write_message(serialize_keypoints(self._preview.observation[0], header, time_ns))
