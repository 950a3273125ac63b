"""One connection to a broker, from CONNECT until it is lost.

Each has a paho client of its own, so nothing that paho still holds is sent after a reconnect. paho runs
in its external-loop mode: callers write straight to the non-blocking socket, and `poll` does the reading.
"""

import select
import socket
import ssl
import struct
import sys
import threading
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge.errors import ConfigError, PupildError
from edge.mqtt.settings import Address, MqttSettings

CONNECT_TIMEOUT_S = 2.0
POLL_S = 0.5
SEND_BUFFER_BYTES, MAX_UNWRITTEN_BYTES = 24 * 1024, 16 * 1024
"""Small, as whatever waits in them behind a stalled broker arrives late."""
MAX_UNACKNOWLEDGED = 32
_LINGER = "HH" if sys.platform == "win32" else "ii"
_LOGIN_REFUSALS = ("Not authorized", "Bad user name or password")


class BrokerError(PupildError):
    """The broker cannot be reached, refused us, or has gone."""


class Message(NamedTuple):
    topic: str
    payload: bytes
    retain: bool
    """Whether it came from the broker's retained store, rather than from a publisher just now."""


def tls_context(settings: MqttSettings) -> ssl.SSLContext | None:
    """It always verifies the broker's certificate and name. None if the URL has no TLS."""
    if not settings.address.tls:
        return None
    files = f"mqtt.ca_file = {settings.ca_file!r}"
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            files = f"mqtt.cert_file = {settings.cert_file!r} with key_file = {settings.key_file!r}"
            # Without a password, OpenSSL would stop and ask on the terminal for an encrypted key's.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        raise ConfigError(f"cannot load {files}: {error.strerror}") from None
    return context


def configure(client: Client, address: Address, tls: ssl.SSLContext | None) -> None:
    client.connect_timeout = CONNECT_TIMEOUT_S
    client.ws_set_options(address.path)
    client.username_pw_set(address.username, address.password)
    if tls is not None:
        client.tls_set_context(tls)


def prepare_socket(theirs: Any, address: Address) -> socket.socket:
    """Have paho's socket send at once and never late. The caller closes the second handle that it gets."""
    if address.websockets:
        _keep_partial_writes(theirs)
    ours = socket.socket(fileno=socket.dup(theirs.fileno()))
    ours.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    discard_on_close(ours, True)
    return ours


def discard_on_close(link: socket.socket, discard: bool) -> None:
    """Otherwise the kernel would go on to deliver old selections and requests."""
    link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack(_LINGER, discard, 0))


def _keep_partial_writes(websocket: Any) -> None:
    """paho's websocket returns 0 for a frame that is cut short, and paho then forgets the packet.

    Told that the socket would block, it offers the packet again, and the frame is finished.
    """
    send = websocket.send

    def send_or_block(packet: bytes) -> int:
        if written := send(packet):
            return int(written)
        raise BlockingIOError

    websocket.send = send_or_block


def unreachable(address: Address, error: OSError) -> BrokerError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return BrokerError(
            f"the certificate of {address} is not trusted ({error.verify_message}): "
            "check mqtt.ca_file, the host name and the clock"
        )
    return BrokerError(f"cannot reach {address}: {error.strerror or error}")


def unanswered(address: Address) -> BrokerError:
    hint = "it may want a client certificate" if address.tls else "check the scheme and the port"
    return BrokerError(f"{address} did not answer as a broker: {hint}")


def refused(address: Address, reason: ReasonCode) -> BrokerError:
    refusal = f"{address} refused the connection ({reason})"
    if str(reason) in _LOGIN_REFUSALS:
        user = f"user {address.username!r}" if address.username else "an anonymous user"
        refusal += f": wrong credentials for {user}; check mqtt.username and mqtt.password"
    return BrokerError(refusal)


class Connection:
    """Any thread may `send` and `publish`, which never wait. One thread does all the rest."""

    def __init__(
        self,
        settings: MqttSettings,
        tls: ssl.SSLContext | None,
        client_id: str = "",
        will: tuple[str, bytes] | None = None,
    ) -> None:
        """Returns once the broker has accepted us, or raises BrokerError."""
        address = self._address = settings.address
        self._lock = threading.Lock()
        self._unwritten_bytes = 0
        self._inbox: list[MQTTMessage] = []
        answers: list[ReasonCode] = []
        client = self._client = Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            userdata=self._inbox,
            transport="websockets" if address.websockets else "tcp",
            reconnect_on_failure=False,
        )
        client.on_connect = lambda _client, _inbox, _flags, reason, _properties: answers.append(reason)
        client.on_message = lambda _client, inbox, message: inbox.append(message)
        client.max_inflight_messages = client.max_queued_messages = MAX_UNACKNOWLEDGED
        configure(client, address, tls)
        if will is not None:
            client.will_set(*will, qos=1, retain=True)
        self._socket = self._open(settings.keepalive_s)
        try:
            self._await_answer(answers)
        except BrokerError:
            self.close()
            raise

    def _open(self, keepalive_s: int) -> socket.socket:
        """A second handle on paho's socket, which stays valid whichever thread sees the link fail."""
        address = self._address
        try:
            self._client.connect(address.host, address.port, keepalive_s)
        except OSError as error:
            raise unreachable(address, error) from None
        if (theirs := self._client.socket()) is None:
            raise unanswered(address)
        ours = prepare_socket(theirs, address)
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        return ours

    def _await_answer(self, answers: list[ReasonCode]) -> None:
        while not answers:
            if not self._exchange(POLL_S) and not answers:
                raise unanswered(self._address)
        if answers[0].is_failure:
            raise refused(self._address, answers[0])

    def send(self, topic: str, payload: bytes) -> bool:
        """At QoS 0. False means not sent, as the link is stalled or lost."""
        with self._lock:
            waiting_bytes = self._unwritten_bytes if self._client.want_write() else 0
            if waiting_bytes > MAX_UNWRITTEN_BYTES:
                return False
            self._unwritten_bytes = waiting_bytes + len(payload)
            return not self._client.publish(topic, payload).rc

    def cork(self, corked: bool) -> None:
        """What is sent while it is corked leaves in one packet afterwards. Only Linux can do that."""
        with self._lock:
            if hasattr(socket, "TCP_CORK") and self._socket.fileno() >= 0:
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, corked)

    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> MQTTMessageInfo | None:
        """At QoS 1. None means not sent, as the link is lost or too much is unacknowledged."""
        with self._lock:
            info = self._client.publish(topic, payload, 1, retain)
        return None if info.rc else info

    def subscribe(self, *topics: str) -> None:
        with self._lock:
            self._client.subscribe([(topic, 1) for topic in topics])

    def poll(self, timeout_s: float = POLL_S) -> list[Message]:
        """The messages that arrive next, if any do in time. Raises BrokerError once the link is lost."""
        if not self._exchange(timeout_s):
            raise BrokerError(f"lost the connection to {self._address}")
        messages = [Message(each.topic, bytes(each.payload), each.retain) for each in self._inbox]
        self._inbox.clear()
        return messages

    def _exchange(self, timeout_s: float) -> bool:
        """Read, keep alive and write, as paho's own loop does. False if the link is lost."""
        client = self._client
        if self._readable(timeout_s):
            with self._lock:
                if client.loop_read():
                    return False
        # A ping's answer may be queued behind a flood, which itself shows that the broker is there.
        flooded = bool(self._inbox) and self._readable(0)
        with self._lock:
            return (flooded or not client.loop_misc()) and not client.loop_write()

    def _readable(self, timeout_s: float) -> bool:
        """It also stops waiting when what is unwritten can be written."""
        with self._lock:
            theirs = self._client.socket()
            # TLS may hold bytes that it has decrypted already, which select cannot see.
            if theirs is None or (hasattr(theirs, "pending") and theirs.pending()):
                return True
            writing = [self._socket] if self._client.want_write() else []
        return bool(select.select([self._socket], writing, [], timeout_s)[0])

    def close(self, *, politely: bool = False) -> None:
        """Unless `politely`, the broker publishes the will."""
        with self._lock:
            if politely:
                discard_on_close(self._socket, False)
                self._client.disconnect()
            if (theirs := self._client.socket()) is not None:
                theirs.close()
            self._socket.close()
