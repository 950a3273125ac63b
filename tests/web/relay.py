"""A TCP relay on loopback, which stands for the network between a browser and the device."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, to_port):
        self._to_port = to_port
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        self._flowing, self._is_cut, self._sockets = threading.Event(), False, []
        self._flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._is_cut = True
        while self._sockets:
            _hang_up(self._sockets.pop())

    def stall(self):
        """Holds everything back, and loses nothing."""
        self._flowing.clear()

    def mend(self):
        self._is_cut = False
        self._flowing.set()

    def close(self):
        self._flowing.set()
        self.cut()
        _hang_up(self._server)

    def _accept(self):
        with suppress(OSError):
            while near := self._server.accept()[0]:
                far = socket.socket()
                self._sockets += [near, far]
                if self._is_cut or far.connect_ex(("127.0.0.1", self._to_port)):
                    _hang_up(near)
                    continue
                for pair in ((near, far), (far, near)):
                    pair[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and self._flowing.wait():
                sink.sendall(data)
        _hang_up(sink)


def _hang_up(connection):
    with suppress(OSError), connection:
        connection.shutdown(socket.SHUT_RDWR)
