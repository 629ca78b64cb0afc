"""A server that gives whatever bytes a test asks for, for replies that the sandbox would never send."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(body, status=200, **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return [f"HTTP/1.0 {status} X\r\nContent-Length: {len(body)}\r\n{lines}\r\n".encode() + body]


@contextmanager
def scripted(answer):
    """`answer(path)` gives the pieces to send. Tokens are always granted. Yields the [opera] keys."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                for piece in answer(self.path):
                    self.wfile.write(piece)

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            if self.path != "/oauth/v1/tokens":
                return self.do_GET()
            return self.wfile.write(*reply({"access_token": "the-token"}))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield {"gateway_url": f"http://127.0.0.1:{server.server_port}"}
        finally:
            server.shutdown()
