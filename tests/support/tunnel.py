"""A proxy on loopback that opens tunnels, as one does for https. They all lead to one port of this machine."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def tunnel_to(port, login):
    """Gives its own port, and the list of the addresses that it was asked for with the right `login`."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            if self.headers["proxy-authorization"] != login:
                self.send_error(407)
                return
            asked.append(self.path)
            with socket.create_connection(("127.0.0.1", port)) as target, suppress(OSError):
                self.send_response(200)
                self.end_headers()
                other = {self.connection: target, target: self.connection}
                while data := (source := select.select([*other], [], [])[0][0]).recv(2**16):
                    other[source].sendall(data)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        try:
            yield server.server_port, asked
        finally:
            server.shutdown()
