"""A server for the Open Gaze API: lines of XML over TCP."""

import contextlib
import html
import logging
import re
import socket
import threading
from collections import deque
from queue import SimpleQueue

from edge.client import Client
from edge.client.bridges.frames import Frame, timed
from edge.client.bridges.records import GROUPS, TICKS_A_SECOND, Fields, Records
from edge.client.freshness import now_s
from edge.errors import PupildError

log = logging.getLogger(__name__)

MAX_READERS = 16
MAX_LINE_BYTES = 4096
MAX_WAITING = 2000
"""Lines for one reader. Past that it loses records, which shows as a gap in `CNT`."""
_ENABLE = "ENABLE_SEND_"
_SWITCHES = frozenset(_ENABLE + name for name in (*GROUPS, "USER_DATA", "DATA"))
# Not an XML parser: PyGaze sends a marker's text with its & and < as they are.
_COMMAND = re.compile(r'<(GET|SET)\s+ID="(\w{1,64})"((?:\s*\w{1,64}="[^"]*")*)\s*/>', re.ASCII)
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"', re.ASCII)


def _element(tag: str, attributes: dict[str, object]) -> str:
    return "<" + " ".join([tag, *(_attribute(*each) for each in attributes.items())]) + " />\r\n"


def _attribute(name: str, value: object) -> str:
    """In ASCII and on one line, since clients decode each packet alone and split at any line break."""
    return f'{name}="' + re.sub(r"[^ -~]", _reference, html.escape(str(value))) + '"'


def _reference(letter: re.Match[str]) -> str:
    return f"&#{ord(letter[0])};" if letter[0].isprintable() else " "


class Conversation:
    """What one reader has asked for. It touches no socket."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._enabled: frozenset[str] = frozenset()
        self._user = "0"
        self._markers: deque[str] = deque(maxlen=MAX_WAITING)
        """Each goes in one record, in place of the lasting `_user`."""

    def answer(self, line: bytes) -> str:
        if not (command := _COMMAND.fullmatch(line.decode(errors="replace").strip())):
            return _element("NACK", {"ID": "UNREADABLE"})
        verb, name = command[1], command[2]
        given = {key: html.unescape(value) for key, value in _ATTRIBUTE.findall(command[3])}
        values = self._get(name) if verb == "GET" or self._set(name, given) else None
        if values and verb == "SET" and name == "USER_DATA":
            values = {"VALUE": given["VALUE"]}
        return _element("NACK" if values is None else "ACK", {"ID": name} | (values or {}))

    def record(self, fields: Fields) -> str | None:
        enabled = self._enabled
        if "DATA" not in enabled:
            return None
        parts = [fields[group] for group in GROUPS if group in enabled]
        if "USER_DATA" in enabled:
            parts.append(_attribute("USER", self._markers.popleft() if self._markers else self._user))
        return f"<REC {' '.join(parts)} />\r\n"

    def _set(self, name: str, given: dict[str, str]) -> bool:
        if name in _SWITCHES and given.get("STATE") in ("0", "1"):
            group = {name.removeprefix(_ENABLE)}
            self._enabled = self._enabled | group if given["STATE"] == "1" else self._enabled - group
        elif name == "USER_DATA" and "VALUE" in given:
            if given.get("DUR") == "1":
                self._markers.append(given["VALUE"])
            else:
                self._user = given["VALUE"]
        else:
            return False
        return True

    def _get(self, name: str) -> dict[str, object] | None:
        if name in _SWITCHES:
            return {"STATE": int(name.removeprefix(_ENABLE) in self._enabled)}
        size = info.frame if (info := self._client.info) else None
        known: dict[str, dict[str, object] | None] = {
            "USER_DATA": {"VALUE": self._user},
            "TIME_TICK_FREQUENCY": {"FREQ": TICKS_A_SECOND},
            "CAMERA_SIZE": {"WIDTH": size.width, "HEIGHT": size.height} if size else None,
            "PRODUCT_ID": {"VALUE": "pupild"},
            "COMPANY_ID": {"VALUE": "pupild"},
            "SERIAL_ID": {"VALUE": self._client.device_id},
            "API_ID": {"VALUE": "2.0"},
        }
        return known.get(name)


class _Reader:
    """Two threads of its own do all the waiting for it."""

    def __init__(self, connection: socket.socket, conversation: Conversation) -> None:
        self._connection, self._conversation = connection, conversation
        self._lines: SimpleQueue[str] = SimpleQueue()
        self._order = threading.Lock()
        """Keeps a record from passing the answer that turned records on or off."""
        self.gone = False
        for task in (self._listen, self._speak):
            threading.Thread(target=task, daemon=True).start()

    def offer(self, fields: Fields) -> None:
        with self._order:
            if self._lines.qsize() < MAX_WAITING and (line := self._conversation.record(fields)):
                self._lines.put(line)

    def _listen(self) -> None:
        """One that goes on asking and never reads is dropped, as is one whose line never ends."""
        with contextlib.suppress(OSError), self._connection.makefile("rb") as file:
            while (line := file.readline(MAX_LINE_BYTES)) and self._lines.qsize() < 2 * MAX_WAITING:
                if line.strip():
                    with self._order:
                        self._lines.put(self._conversation.answer(line))
                if not line.endswith(b"\n"):
                    break
        self._lines.put("")

    def _speak(self) -> None:
        with contextlib.suppress(OSError), self._connection as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while line := self._lines.get():
                connection.sendall(line.encode())
        self.gone = True


class Server:
    def __init__(self, host: str, port: int) -> None:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise PupildError(f"cannot listen on {host}:{port}: {error.strerror}") from None
        self._readers: list[_Reader] = []

    def run(self, client: Client) -> None:
        """Until it is interrupted."""
        records = Records(now_s())
        threading.Thread(target=self._accept, args=(client,), daemon=True).start()
        log.info("Open Gaze is on %s:%d", *self._socket.getsockname()[:2])
        for capture_s, frame in timed(client):
            if isinstance(frame, Frame):
                fields = records.fields(capture_s, frame)
                for reader in self._readers:
                    if not reader.gone:
                        reader.offer(fields)

    def _accept(self, client: Client) -> None:
        while True:
            with contextlib.suppress(ConnectionError):
                connection, _ = self._socket.accept()
                readers = [reader for reader in self._readers if not reader.gone]
                if len(readers) < MAX_READERS:
                    self._readers = [*readers, _Reader(connection, Conversation(client))]
                else:
                    connection.close()
