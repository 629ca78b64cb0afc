"""Puts the gateway on a loopback socket."""

import socket
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs
from weakref import WeakSet

import orjson

from nightaudit.errors import NightauditError
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip.messages import Reply, Request
from nightaudit.sandbox.ohip.service import Gateway
from nightaudit.sandbox.ohip.switches import Switches

LONGEST_ADDRESS = 8 * 1024
LARGEST_BODY = 100 * 1024


@contextmanager
def gateway(
    chain: Chain,
    switches: Switches | None = None,
    port: int = 0,
    latency: float = 0.0,
    external_systems: Iterable[str] = ("LAKE",),
) -> Iterator[Gateway]:
    """Serves the chain until the block ends. `latency` is in real seconds, whatever the chain's clock."""
    service = Gateway(chain, switches or Switches(), external_systems)
    try:
        server = Server(service, port)
    except (OSError, OverflowError) as error:
        raise NightauditError(f"The sandbox cannot listen on port {port}: {error}") from None
    service.url, service.latency = f"http://127.0.0.1:{server.server_port}", latency
    threading.Thread(target=server.serve_forever, args=[0.02], name="ohip-sandbox", daemon=True).start()
    try:
        yield service
    finally:
        server.shutdown()
        server.server_close()
        for line in list(server.lines):
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, service: Gateway, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.service = service
        self.lines: WeakSet[socket.socket] = WeakSet()

    def process_request(self, request: Any, client_address: Any) -> None:
        self.lines.add(request)
        super().process_request(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # Headers and body leave in one packet.

    def handle(self) -> None:
        with suppress(ConnectionError):  # A client may hang up at any time.
            super().handle()

    def finish(self) -> None:
        with suppress(ConnectionError):
            super().finish()

    def log_message(self, format: str, *args: Any) -> None:
        """Addresses hold guests' ids, and the gateway counts its calls itself."""

    def serve(self) -> None:
        length = self.headers.get("content-length", "0")
        too_large = not length.isdecimal() or len(length) > 9 or int(length) > LARGEST_BODY
        if too_large or len(self.path) > LONGEST_ADDRESS:
            self._send(Reply(413 if too_large else 414, headers={"Connection": "close"}))
            return
        path, _, query = self.path.partition("?")
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, path, parse_qs(query), headers, self.rfile.read(int(length)))
        reply, fault = self.server.service.answer(request)
        if self.server.service.latency:
            time.sleep(self.server.service.latency)
        if fault:
            self.close_connection = True
        if fault == "hang":
            self.connection.recv(1)  # Returns when the client gives up.
        elif fault != "drop":
            self._send(reply, cut_off=fault == "cut_off")

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def _send(self, reply: Reply, cut_off: bool = False) -> None:
        self.send_response_only(reply.status)
        self.send_header("Date", self.date_time_string(self.server.service.chain.clock.now().timestamp()))
        content = b""
        if reply.body is not None:
            content = reply.body.encode() if isinstance(reply.body, str) else orjson.dumps(reply.body)
            kind = "text/html" if isinstance(reply.body, str) else "application/json"
            self.send_header("Content-Type", f"{kind};charset=UTF-8")
        if reply.status != 204:
            self.send_header("Content-Length", str(len(content)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: len(content) // 2] if cut_off else content)
