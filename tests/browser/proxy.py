"""A TCP proxy on loopback that can refuse WebSockets, stall, or cut its connections."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target_port, self.refuses_sockets, self.flowing, self.open = target_port, False, threading.Event(), []
        self.flowing.set()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_address[1]}/app"

    def cut(self):
        for connection in self.open:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            self.server.open += [self.request, target]
            threading.Thread(target=self.pump, args=(target, self.request), daemon=True).start()
            self.pump(self.request, target)

    def pump(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if self.server.refuses_sockets and b"Upgrade: websocket" in data:
                    source.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                    break
                self.server.flowing.wait()
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


@contextmanager
def proxied(server):
    with Proxy(server.port) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.flowing.set()
            proxy.cut()
            proxy.shutdown()
