"""A real Mosquitto of our own, on a free loopback port."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from typing import Self

from bench.rig.waiting import until
from edge.errors import PupildError


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Broker:
    """Runs inside `with`, or between `start` and `kill`.

    `settings` are further lines of mosquitto.conf. `websockets` adds a listener on `ws_port`.
    """

    def __init__(
        self,
        folder: Path,
        settings: str = "",
        *,
        passwords: dict[str, str] | None = None,
        websockets: bool = False,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.port, self.ws_port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.ws_url = f"ws://127.0.0.1:{self.ws_port}"
        self._last_port = self.ws_port if websockets else self.port
        self.log = folder / "mosquitto.log"
        self._config = folder / "mosquitto.conf"
        self._process: subprocess.Popen[bytes] | None = None
        lines = [f"user {getpass.getuser()}", "set_tcp_nodelay true"]
        if passwords:
            file = folder / "passwords"
            file.write_text("".join(f"{name}:{word}\n" for name, word in passwords.items()))
            subprocess.run(["mosquitto_passwd", "-U", file], check=True, capture_output=True)
            lines.append(f"password_file {file}")
        else:
            lines.append("allow_anonymous true")
        lines += [f"listener {self.port} 127.0.0.1", settings]
        if websockets:
            lines += [f"listener {self.ws_port} 127.0.0.1", "protocol websockets", "socket_domain ipv4"]
            lines.append(settings)
        self._config.write_text("\n".join(lines) + "\n")

    def start(self) -> None:
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if program is None:
            raise PupildError("Mosquitto is not installed: sudo apt install mosquitto")
        with self.log.open("ab") as log:
            process = self._process = subprocess.Popen([program, "-c", self._config], stderr=log)
        until(lambda: process.poll() is not None or listening(self._last_port), "Mosquitto")
        assert process.poll() is None, self.log.read_text()

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def freeze(self) -> None:
        assert self._process is not None
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        assert self._process is not None
        self._process.send_signal(signal.SIGCONT)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
