"""Events, and real HTTP and SMTP servers to send things to."""

import json
import threading
from collections import deque
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import sqlalchemy as sa
from aiosmtpd.controller import Controller

from nightaudit.clock import Clock
from nightaudit.resequencer.capture import capture
from nightaudit.resequencer.dispatch import dispatch
from nightaudit.resequencer.people import People
from nightaudit.resequencer.status import findings, statuses
from platform_tests.waiting import free_port

START = datetime(2025, 3, 1, 12, tzinfo=UTC)


def event(id, second=0, *, details=None, **header):
    """An item of businessEventData, made `second` seconds after eleven o'clock."""
    created = START + timedelta(hours=-1, seconds=second)
    usual = {
        "moduleName": "Reservation",
        "actionType": "UPDATE RESERVATION",
        "primaryKey": "500",
        "createdDateTime": f"{created:%F %T}.0",
        "hotelId": "LON",
    }
    changes = [{"dataElement": name, "newValue": value} for name, value in (details or {}).items()]
    return {"businessEvent": {"header": usual | header, "details": changes}, "businessEventId": {"id": str(id)}}


def reply(*items):
    return json.dumps({"businessEventData": items}).encode()


def ids_in(body):
    return [item["businessEventId"]["id"] for item in body["businessEventData"]]


class AheadClock(Clock):
    """The real time some seconds from now, when what was just captured has done its parking."""

    def __init__(self, seconds):
        self.seconds = seconds

    def now(self):
        return super().now() + timedelta(seconds=self.seconds)


class Target(ThreadingHTTPServer):
    """Gives the `answers` (status, body), or a function's, in turn. After those it answers 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), TargetHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook?token=s3cret"
        self.clear()

    def clear(self):
        self.answers, self.bodies, self.headers = deque(), [], []

    @property
    def groups(self):
        return [ids_in(json.loads(body)) for body in self.bodies]

    def handle_error(self, request, address):
        """Clients are killed, and hang up, on purpose."""


class TargetHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(length := int(self.headers["Content-Length"]))
        if len(body) < length:
            return
        self.server.headers.append(self.headers)
        self.server.bodies.append(body)
        answer = self.server.answers.popleft() if self.server.answers else (200, None)
        status, said = answer() if callable(answer) else answer
        text = json.dumps(said).encode() if said else b""
        self.send_response(status)
        self.send_header("Location", self.server.url)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Mailbox:
    def __init__(self):
        self.messages, self.is_refusing, self.port = [], False, free_port()
        self.toml = f'[mail]\nhost = "127.0.0.1"\nport = {self.port}\n'

    async def handle_DATA(self, server, session, envelope):
        if self.is_refusing:
            return "451 Try later"
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    @contextmanager
    def open(self, **options):
        controller = Controller(
            self, hostname="127.0.0.1", port=self.port, server_hostname="localhost", ready_timeout=60, **options
        )
        controller.start()
        try:
            yield self
        finally:
            controller.stop()


class Desk:
    """A queue, worked by hand."""

    def __init__(self, queue):
        self.queue, self.clock = queue, queue.clock

    def receive(self, *replies, system="CRM", erased=People):
        """Each reply is a list of events, a body, or an error for the poll to raise."""
        waiting = deque(replies)

        def poll(feed):
            answer = waiting.popleft() if waiting and feed.system == system else b""
            if isinstance(answer, Exception):
                raise answer
            return reply(*answer) if isinstance(answer, list) else answer

        return capture(self.queue, poll, erased)

    def dispatch(self, after=30, system="CRM", **options):
        self.clock.advance(seconds=after)
        return dispatch(self.queue, system, append=None, **options)

    def sql(self, statement):
        with self.queue.database.writing() as db:
            result = db.execute(sa.text(statement))
            return [tuple(row) for row in result] if result.returns_rows else None

    def column(self, name):
        return [row[0] for row in self.sql(f"select {name} from OHIP_OIC_BUSINESS_EVENTS_Q_TAB order by ID")]

    def status(self, system="CRM"):
        return next(each for each in statuses(self.queue) if each.name == system)

    def failing(self):
        return {each.check for each in findings(self.queue, statuses(self.queue)) if each.failures}
