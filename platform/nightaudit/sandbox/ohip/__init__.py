"""A stand-in for Oracle's OHIP gateway. It follows the published spec and integrators' reports."""

from nightaudit.sandbox.ohip.messages import Reply, Request
from nightaudit.sandbox.ohip.server import gateway
from nightaudit.sandbox.ohip.service import Fault, Gateway
from nightaudit.sandbox.ohip.switches import Switches

__all__ = ["Fault", "Gateway", "Reply", "Request", "Switches", "gateway"]
