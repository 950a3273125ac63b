"""Each way of reaching a real Mosquitto, and of being refused."""

import socket
import subprocess
from contextlib import closing

import pytest

from bench.rig.broker import Broker, free_port
from bench.rig.waiting import until
from edge.errors import ConfigError
from edge.mqtt.connection import BrokerError, Connection, tls_context
from edge.mqtt.settings import MqttSettings


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """Self-signed certificates for 127.0.0.1, each its own authority."""
    folder = tmp_path_factory.mktemp("keys")
    for name in ("broker", "client", "stranger"):
        command = (
            f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={name} "
            "-addext subjectAltName=IP:127.0.0.1 -addext keyUsage=digitalSignature,keyCertSign "
            f"-keyout {name}.key -out {name}.pem"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


def tls(keys):
    return f"certfile {keys}/broker.pem\nkeyfile {keys}/broker.key\ncafile {keys}/client.pem\n"


def connect(url, **fields):
    settings = MqttSettings(url, **{name: str(value) for name, value in fields.items()})
    return closing(Connection(settings, tls_context(settings)))


def echoes(url, **fields):
    """A burst, as TLS and websockets may hand over several messages in one read."""
    sent = [b"small", b"large" * 2000, b"last"]
    heard = []
    with connect(url, **fields) as connection:
        connection.subscribe("echo")
        for payload in sent:
            assert connection.send("echo", payload)
        until(lambda: heard.extend(each.payload for each in connection.poll()) or len(heard) == len(sent))
    return heard == sent


def test_passwords_over_tcp_and_websockets(tmp_path):
    with Broker(tmp_path, passwords={"eyes": "p@ss/é"}, websockets=True) as broker:
        assert echoes(broker.url, username="eyes", password="p@ss/é")
        assert echoes(broker.ws_url.replace("//", "//eyes:p%40ss%2Fé@"))
        with pytest.raises(BrokerError, match="wrong credentials for user 'eyes'") as caught:
            connect(broker.url.replace("//", "//eyes:hunter2@"))
        assert "hunter2" not in str(caught.value)
        with pytest.raises(BrokerError, match="wrong credentials for an anonymous user"):
            connect(broker.url)


def test_tls_verifies_the_authority_and_the_name(tmp_path, keys):
    with Broker(tmp_path, tls(keys), websockets=True) as broker:
        url = f"mqtts://127.0.0.1:{broker.port}"
        assert echoes(url, ca_file=keys / "broker.pem")
        assert echoes(f"wss://127.0.0.1:{broker.ws_port}", ca_file=keys / "broker.pem")
        for trust in ({}, {"ca_file": keys / "stranger.pem"}):
            with pytest.raises(BrokerError, match=r"certificate of .* is not trusted"):
                connect(url, **trust)
        with pytest.raises(BrokerError, match="Hostname mismatch"):
            connect(f"mqtts://localhost:{broker.port}", ca_file=keys / "broker.pem")
        with pytest.raises(BrokerError, match="check the scheme and the port"):
            connect(broker.url)


def test_client_certificates(tmp_path, keys):
    with Broker(tmp_path, tls(keys) + "require_certificate true") as broker:
        url, ca_file = f"mqtts://127.0.0.1:{broker.port}", keys / "broker.pem"
        assert echoes(url, ca_file=ca_file, cert_file=keys / "client.pem", key_file=keys / "client.key")
        with pytest.raises(BrokerError, match="certificate"):
            connect(url, ca_file=ca_file)


@pytest.mark.parametrize("scheme", ["mqtt", "mqtts", "ws", "wss"])
def test_packets_stay_whole_when_the_socket_fills(tmp_path, keys, scheme):
    secure = scheme in ("mqtts", "wss")
    with Broker(tmp_path, tls(keys) if secure else "", websockets=True) as broker:
        url = f"{scheme}://127.0.0.1:{broker.ws_port if 'ws' in scheme else broker.port}"
        trust = {"ca_file": keys / "broker.pem"} if secure else {}
        listener_url = f"{'mqtts' if secure else 'mqtt'}://127.0.0.1:{broker.port}"
        with connect(url, **trust) as connection, connect(listener_url, **trust) as listener:
            listener.subscribe("é/#")
            listener.send("é/subscribed", b"")
            until(listener.poll)
            for first in ("send", "publish"):
                broker.freeze()
                sent, heard = [("é/large", b"L" * 400_000), ("é/small", b"s")], []
                assert connection.send(*sent[0]) if first == "send" else connection.publish(*sent[0])
                assert connection.publish(*sent[1])
                broker.thaw()
                while len(heard) < len(sent):
                    connection.poll(0.001)
                    heard += [(each.topic, each.payload) for each in listener.poll(0.001)]
                assert heard == sent


def test_an_unreadable_certificate_is_a_config_error(tmp_path):
    with pytest.raises(ConfigError, match=r"mqtt\.ca_file = .*absent\.pem.*No such file"):
        tls_context(MqttSettings("mqtts://127.0.0.1:1", ca_file=str(tmp_path / "absent.pem")))


def test_no_broker_and_the_wrong_kind_of_port(broker):
    with pytest.raises(BrokerError, match=r"cannot reach .* Connection refused"):
        connect(f"mqtt://127.0.0.1:{free_port()}")
    with pytest.raises(BrokerError, match="WebSocket handshake"):
        connect(f"ws://127.0.0.1:{broker.port}")


@pytest.mark.parametrize("url", ["url", "ws_url"])
def test_messages_are_not_held_back_for_bursts(tmp_path, url):
    with Broker(tmp_path, websockets=True) as broker, connect(getattr(broker, url)) as connection:
        assert connection._socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
