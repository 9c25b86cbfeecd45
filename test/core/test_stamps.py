import math

import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.stamps import FrameClock, resolve_recorded_times

START_S = 1.7e9
UNUSABLE_STAMPS = {
    "zero": lambda time_s: 0.0,
    "constant": lambda time_s: 5.0,
    "whole seconds": math.floor,
    "fifths of a second": lambda time_s: math.floor(time_s * 5) / 5,
    "microseconds as nanoseconds": lambda time_s: time_s - time_s % 1 * 0.999,
    "rounded seconds": lambda time_s: time_s + (time_s % 1 >= 0.5),
    "milliseconds": lambda time_s: (time_s - START_S) * 1000,
    "running backward": lambda time_s: 2 * START_S - time_s,
    "corrected backward": lambda time_s: time_s - 0.7 * (time_s > START_S + 2),
}


def make_times_s(frame_rate_hz, phase_s=0.01, duration_s=5):
    return START_S + phase_s + np.arange(duration_s * frame_rate_hz) / frame_rate_hz


def resolve_live_times(stamps_s, receive_times_s):
    warnings = []
    clock = FrameClock("/image", warnings.append)
    return list(map(clock.resolve_time_s, stamps_s, receive_times_s)), warnings


@pytest.mark.parametrize("phase_s", [0.01, 0.41, 0.61, 0.91])
@pytest.mark.parametrize("frame_rate_hz", [10, 30])
@pytest.mark.parametrize("fault", UNUSABLE_STAMPS)
def test_unusable_stamps_are_replaced_with_one_warning(fault, frame_rate_hz, phase_s):
    true_times_s = make_times_s(frame_rate_hz, phase_s)
    stamps_s = [*map(UNUSABLE_STAMPS[fault], true_times_s)]
    live_times_s, warnings = resolve_live_times(stamps_s, true_times_s)
    assert np.diff(live_times_s[8:]) == pytest.approx(1 / frame_rate_hz, abs=1e-3)
    assert len(warnings) == 1
    assert warnings[0].startswith("/image: the stamps")

    frames = zip(stamps_s, stamps_s, true_times_s, strict=True)
    recorded_times_s = [time_s for _, time_s in resolve_recorded_times("bag", frames)]
    assert np.diff(recorded_times_s[8:]) == pytest.approx(1 / frame_rate_hz, abs=1e-3)
    assert recorded_times_s == pytest.approx(true_times_s, abs=1.01)


@pytest.mark.parametrize("playback_speed", [0.1, 1, 50])
def test_usable_stamps_are_unchanged_at_any_playback_speed(playback_speed):
    clip_s = make_times_s(30) + np.random.default_rng(0).uniform(-0.01, 0.01, 150)
    clip_s[40], clip_s[100] = clip_s[39], clip_s[98]  # One repeated frame and one late frame.
    stamps_s = [*clip_s, *clip_s, *clip_s + 60]
    receive_times_s = np.arange(len(stamps_s)) / 30 / playback_speed
    assert resolve_live_times(stamps_s, receive_times_s) == (stamps_s, [])


def test_a_live_clock_returns_to_the_stamps_after_simulated_time_resumes():
    receive_times_s = make_times_s(10, duration_s=20)
    stamps_s = [50 + max(index - 30, 0) / 10 for index in range(200)]
    times_s, _ = resolve_live_times(stamps_s, receive_times_s)
    assert np.diff(times_s[3:120]) == pytest.approx(0.1, abs=1e-3)
    assert times_s[-50:] == stamps_s[-50:]


def test_a_recording_stays_continuous_when_its_clock_is_set_back_by_an_hour():
    true_times_s = make_times_s(10, duration_s=20)
    frames = [(0, time_s - 3600 * (time_s > START_S + 2), time_s) for time_s in true_times_s]
    times_s = [time_s for _, time_s in resolve_recorded_times("bag", frames)]
    assert times_s == pytest.approx(true_times_s, abs=1e-3)


@pytest.mark.parametrize("units_per_second", [0, 1e3, 1e6, 1e9])
def test_without_receive_times_the_unit_is_detected(units_per_second, caplog):
    clock = FrameClock()
    times_s = [clock.resolve_time_s(index / 30 * units_per_second) for index in range(60)]
    assert np.diff(times_s[3:]) == pytest.approx(1 / 30)
    assert times_s[-1] == pytest.approx(59 / 30, abs=0.11)
    assert caplog.text.count("stamp_s: the stamps") == 1


def test_a_frame_rate_that_is_too_low_is_a_problem(caplog):
    clock, stamps_s = FrameClock(), range(0, 24, 2)
    assert [*map(clock.resolve_time_s, stamps_s)] == [*stamps_s]
    assert caplog.messages == [clock.problem]
    with pytest.raises(SignPerceptionError, match="bag: the frames are too far apart"):
        list(resolve_recorded_times("bag", [(0, time_s, time_s) for time_s in stamps_s]))


@pytest.mark.parametrize("stamp_s", [math.nan, math.inf, "1", None])
def test_a_stamp_that_is_not_a_finite_number_is_refused(stamp_s):
    with pytest.raises(SignPerceptionError, match="stamp_s"):
        FrameClock().resolve_time_s(stamp_s)
