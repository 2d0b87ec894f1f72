"""What a node sends, its ticket, and the box's list of enrolled nodes."""

import json
from contextlib import closing
from dataclasses import asdict

from hypothesis import given
from hypothesis import strategies as st

from appliance.devices.driver import SensorHealth
from appliance.model.errors import UserError
from appliance.nodes.enrolment import enrol, join, read_registry, read_ticket
from appliance.nodes.messages import PROTOCOL, VERSION, Report
from tests.support.bad_input.damage import spoilt_json
from tests.support.bad_input.installed import no_refusal, spoiling
from tests.support.doubles.wire import AHEAD, CAMERA, Wire, frame
from tests.support.stored import with_a_key

REPORT = Report(
    protocol=PROTOCOL,
    version=VERSION,
    asked=100.5,
    now=100.5 + AHEAD,
    cameras=[(CAMERA, SensorHealth("streaming", 0))],
    listing=1,
    attached=[CAMERA],
)


@given(st.binary(max_size=100), st.integers(0, 80))
def test_no_message_raises(noise, place):
    with closing(Wire()) as wire:
        sound = frame(100.5)
        wire.link.take_frame(sound[:place] + noise + sound[place + len(noise) :], 100.5)
        wire.link.take_report(noise, 100.5)
        assert wire.health(100.5).link.refused >= 1


@given(spoilt_json(REPORT.model_dump_json().encode()))
def test_after_a_spoilt_report_status_can_be_given_and_frames_flow_again(message):
    with closing(Wire()) as wire:
        wire.link.take_report(message, 100.5)
        wire.link.take_frame(frame(100.5), 100.5)
        json.dumps(asdict(wire.health(100.5)), allow_nan=False)
        assert wire.link.state(1, -1, 100.5).detail.isprintable()
        wire.play(101, 0.5, 0.002)
        assert wire.health(101.5).state == "streaming"


@given(spoilt_json(with_a_key("ticket-1.json")))
def test_a_spoilt_ticket_is_joined_whole_or_not_at_all(data):
    with spoiling() as folder:
        (folder / "ticket").write_bytes(data)
        try:
            ticket = join(folder / "ticket", folder / "own")
        except UserError as error:
            assert "PRIVATE" not in str(error) and not (folder / "own").exists()
        else:
            with no_refusal():
                assert read_ticket(folder / "own") == ticket


@given(spoilt_json(with_a_key("nodes-1.json")))
def test_a_spoilt_list_of_nodes_takes_another_or_is_left_as_it_is(data):
    with spoiling() as folder:
        (registry := folder / "nodes.json").write_bytes(data)
        try:
            enrol(registry, "south", "127.0.0.1", 7448, folder / "ticket")
        except UserError as error:
            assert "PRIVATE" not in str(error) and registry.read_bytes() == data
        else:
            with no_refusal():
                assert read_registry(registry).nodes["south"].port == 7448
