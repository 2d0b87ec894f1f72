"""The engine's Unix sockets."""

from appliance.link.loan import FrameLoan, borrow_frames
from appliance.link.messages import DisplayHealth, Rig, Topic, venue_socket
from appliance.link.server import Audience, Server
from appliance.link.subscriber import Subscriber

__all__ = [
    "Audience",
    "DisplayHealth",
    "FrameLoan",
    "Rig",
    "Server",
    "Subscriber",
    "Topic",
    "borrow_frames",
    "venue_socket",
]
