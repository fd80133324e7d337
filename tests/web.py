"""A web server on loopback whose answers a test sets."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Site:
    url: str = ""
    body: bytes = b""
    etags: bool = True
    faults: list = field(default_factory=list)
    """For the coming requests in turn: a status, "cut", "silent", or None for no fault."""

    requests: list = field(default_factory=list)
    posts: list = field(default_factory=list)
    closing: threading.Event = field(default_factory=threading.Event)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append(self.path)
        fault = site.faults.pop(0) if site.faults else None
        if fault == "silent":
            site.closing.wait()
        elif isinstance(fault, int):
            self.send_error(fault)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(site.body)))
            if site.etags:
                self.send_header("ETag", f'"{hashlib.sha256(site.body).hexdigest()}"')
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(site.body[: len(site.body) // 2] if fault == "cut" else site.body)

    def do_POST(self):
        self.server.site.posts.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(body=b""):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.site = Site(f"http://127.0.0.1:{server.server_port}", body)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.site.closing.set()
            server.shutdown()
