"""What the operator's page shows."""

from sign_perception.web.operator_state import STALE_REPORT_S, NodeReport, OperatorState
from support.screen import make_screen_event


def test_a_node_that_stops_reporting_is_shown_as_stopped():
    times_s = [0.0]
    state = OperatorState(lambda: times_s[-1])
    state.add_report("tracker", NodeReport("ok", "running", {}))
    assert [node["level"] for node in state.build_view()["nodes"]] == ["ok", "stopped"]
    times_s.append(STALE_REPORT_S)
    assert [node["level"] for node in state.build_view()["nodes"]] == ["stopped", "stopped"]


def test_a_refused_take_names_the_conflicting_sign():
    state = OperatorState()
    state.set_teaching_notice("waiting", "coffee")
    state.add_event(make_screen_event("rejected", reason="conflict", alternatives=[("yes", 0.9)]))
    assert state.build_view()["teaching"] == {"kind": "conflict", "text": "yes"}


def test_no_sign_is_requested_from_a_recognizer_that_does_not_allow_teaching():
    state = OperatorState()
    state.add_report("recognizer", NodeReport("ok", "running", {"teaching_enabled": "False"}))
    state.set_teaching_notice("waiting", "coffee")
    assert state.build_view()["teaching"]["kind"] == "disabled"
