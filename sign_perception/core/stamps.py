"""The clock that gives each frame of a stream a usable time, whatever its stamp is."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from numbers import Real
from typing import TypeVar

from sign_perception.core.errors import SignPerceptionError

MAX_GAP_S = 1.0
"""A longer interval between two frames starts a new stream."""
MAX_JITTER_S = 0.25
"""A frame stamped up to this much before the previous one is late. An earlier one is a jump."""
MIN_STEP_S = 0.0005
"""No camera is this fast, so a stamp that advances by less is constant or in a wrong unit."""
MIN_FRAME_RATE_HZ = 4
MAX_FRAME_RATE_HZ = 125
UNITS_S = (1e-3, 1e-6, 1e-9, 1e3)
"""The durations of one unit of a stamp that is mistakenly not in seconds."""
MAX_FAULT_COUNT = 3
"""This many irregular steps, each within `MAX_GAP_S` of the previous, make the stamps unusable."""
MAX_LIVE_CORRECTION_S = 1.5
"""A live stamp that steps back by more belongs to a restarted source, such as a looping bag."""
ROUNDING_TOLERANCE_S = 0.1
RECOVERY_S = 10.0
"""A live clock returns to the stamps when they have been regular for this long."""
MAX_SLOW_STEP_COUNT = 8

Payload = TypeVar("Payload")

log = logging.getLogger(__name__)


class FrameClock:
    """Converts the stamps of one stream to times in seconds.

    Usable stamps are returned unchanged, at any playback speed. Once they prove to be constant,
    rounded, in a wrong unit or stepping backward, each irregular step is replaced by the step of
    the receive time. `warn` is called once for each problem, with a message that starts with
    `name`. With `is_recorded`, the receive times outrank a jump of any size.
    """

    def __init__(
        self,
        name: str = "stamp_s",
        warn: Callable[[str], object] = log.warning,
        *,
        is_recorded: bool = False,
    ) -> None:
        self._name, self._warn, self._is_recorded = name, warn, is_recorded
        self._warnings: set[str] = set()
        self.reset_stream()

    def reset_stream(self) -> None:
        """Forget the previous frames. A warning that was given is not repeated."""
        self.is_substituting = False
        """Whether the stamps are unusable, so that the returned times differ from them."""
        self._stamp_s = self._receive_s = self._time_s = math.nan
        self._period_s = 1 / 30
        self._regular_s = 0.0
        self._fault_count = self._slow_step_count = 0
        self._was_regular = self._has_origin = False

    @property
    def problem(self) -> str:
        """Why no sign can be recognised at the current frame times, or an empty string."""
        if self._slow_step_count < MAX_SLOW_STEP_COUNT:
            return ""
        return _describe_low_rate(self._name)

    def resolve_time_s(self, stamp_s: float, receive_s: float = math.nan) -> float:
        """Return the time of the next frame.

        `receive_s` is when it arrived, such as `time.time()`. Without it, an irregular step is
        converted from its apparent unit, or else replaced by the latest frame period.
        """
        if not (isinstance(stamp_s, Real) and math.isfinite(stamp_s)):
            raise SignPerceptionError(f"stamp_s must be a finite time in seconds, not {stamp_s!r}")
        stamp_s, previous_s = float(stamp_s), self._time_s
        step_s, receive_step_s = stamp_s - self._stamp_s, receive_s - self._receive_s
        self._stamp_s, self._receive_s = stamp_s, receive_s
        is_reliable = math.isnan(step_s) or self._classify_step(step_s, receive_step_s)
        unit_s = _detect_unit_s(step_s)
        if not self.is_substituting:
            self._time_s = stamp_s
        elif not self._has_origin:
            self._has_origin = True
            self._time_s = stamp_s * (unit_s or 1) if math.isnan(receive_s) else receive_s
        elif is_reliable:
            self._time_s += step_s
        elif math.isnan(receive_step_s):
            self._time_s += step_s * unit_s or self._period_s
        else:
            self._time_s += max(receive_step_s, MIN_STEP_S)
        is_slow = self._time_s - previous_s > 2 / MIN_FRAME_RATE_HZ
        self._slow_step_count = self._slow_step_count + 1 if is_slow else 0
        if self.problem:
            self._warn_once(self.problem)
        return self._time_s

    def _classify_step(self, step_s: float, receive_step_s: float) -> bool:
        """Update `is_substituting`, and return whether `step_s` is the true frame interval.

        The first regular step after a fault is not: rounded stamps catch up in it.
        """
        if step_s <= MAX_GAP_S:
            is_regular = step_s >= MIN_STEP_S
        elif math.isnan(receive_step_s):
            is_regular = not _detect_unit_s(step_s)
        else:
            is_regular = receive_step_s > min(step_s / 2, MAX_GAP_S)
        is_reliable, self._was_regular = is_regular and self._was_regular, is_regular
        if is_reliable:
            self._regular_s += step_s
            self._period_s = min(step_s, 1 / MIN_FRAME_RATE_HZ)
            self._has_origin = True
        elif not is_regular:
            self._fault_count = 1 if self._regular_s >= MAX_GAP_S else self._fault_count + 1
            self._regular_s = 0.0
            if self._fault_count >= MAX_FAULT_COUNT or self._is_correction(step_s, receive_step_s):
                self._start_substituting(has_receive_time=not math.isnan(receive_step_s))
                return False
        is_isolated_fault = not is_regular and self._fault_count == 1
        if not self._is_recorded and (is_isolated_fault or self._regular_s >= RECOVERY_S):
            self.is_substituting = False
        return is_reliable

    def _is_correction(self, step_s: float, receive_step_s: float) -> bool:
        """Return whether the camera's clock jumped while its frames kept arriving."""
        if not receive_step_s <= MAX_GAP_S or -MAX_JITTER_S <= step_s < MIN_STEP_S:
            return False
        is_rounded_up = abs(step_s - self._period_s - 1) < ROUNDING_TOLERANCE_S
        return self._is_recorded or is_rounded_up or -MAX_LIVE_CORRECTION_S <= step_s < 0

    def _start_substituting(self, *, has_receive_time: bool) -> None:
        self.is_substituting = True
        substitute = "the receive times" if has_receive_time else "estimated times"
        self._warn_once(
            f"{self._name}: the stamps are constant, rounded, not in seconds or stepping "
            f"backward, so {substitute} are used instead"
        )

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            self._warn(message)


def resolve_recorded_times(
    name: str,
    frames: Iterable[tuple[Payload, float, float]],
    warn: Callable[[str], object] = log.warning,
) -> Iterator[tuple[Payload, float]]:
    """Yield (payload, time) for each (payload, stamp, receive time) of the recording `name`.

    The first frames are inspected in advance, so that unusable stamps are replaced from the
    start. Raises `SignPerceptionError` at the end if no two frames are within `MAX_GAP_S`.
    """
    frames = iter(frames)
    first_frames = list(islice(frames, MAX_FAULT_COUNT + 2))
    clock = FrameClock(name, warn, is_recorded=True)
    for _, stamp_s, receive_s in first_frames:
        clock.resolve_time_s(stamp_s, receive_s)
    ignores_stamps = clock.is_substituting or not any(stamp_s for _, stamp_s, _ in first_frames)
    clock.reset_stream()
    previous_s, min_step_s = -math.inf, math.inf
    for payload, stamp_s, receive_s in chain(first_frames, frames):
        time_s = clock.resolve_time_s(receive_s if ignores_stamps else stamp_s, receive_s)
        previous_s, min_step_s = time_s, min(min_step_s, time_s - previous_s)
        yield payload, time_s
    if MAX_GAP_S < min_step_s < math.inf:
        raise SignPerceptionError(_describe_low_rate(name))


def _detect_unit_s(step_s: float) -> float:
    """Return the one of `UNITS_S` in which `step_s` is a camera's frame period, or 0."""
    periods_s = 1 / MAX_FRAME_RATE_HZ, 1 / MIN_FRAME_RATE_HZ
    return next(
        (unit_s for unit_s in UNITS_S if periods_s[0] <= step_s * unit_s <= periods_s[1]), 0
    )


def _describe_low_rate(name: str) -> str:
    return f"{name}: the frames are too far apart: signs need {MIN_FRAME_RATE_HZ} fps or more"
