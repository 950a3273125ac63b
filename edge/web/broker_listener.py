"""The websocket listener that pairing adds to the local Mosquitto, as files of its own."""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from edge.errors import PupildError
from edge.mqtt.settings import Address
from edge.web.pairing import write_private
from edge.web.settings import is_loopback

USER = "tablet"
_NAME = "zz-pupild-pair"
"""Mosquitto reads its files in order, and would apply a later one's settings to our listener."""
_ACCESS_OPTIONS = frozenset(
    {"listener", "port", "bind_address", "allow_anonymous", "password_file", "acl_file", "psk_file"}
    | {"plugin", "auth_plugin", "per_listener_settings"}
)


@dataclass(frozen=True)
class BrokerListener:
    folder: Path
    """The one that holds mosquitto.conf and conf.d."""

    @property
    def _config(self) -> Path:
        return self.folder / "conf.d" / f"{_NAME}.conf"

    @property
    def _passwords(self) -> Path:
        return self.folder / f"{_NAME}.passwords"

    @property
    def _rights(self) -> Path:
        return self.folder / f"{_NAME}.acl"

    def obstacle(self, broker: Address) -> str | None:
        """Why a listener cannot be added without changing who else may use the broker."""
        if not is_loopback(broker.host):
            return f"pupild uses the broker at {broker}, not one on this machine"
        if not (self.folder / "mosquitto.conf").is_file():
            return f"there is no mosquitto.conf in {self.folder}"
        options = self._options()
        if not any(Path(value) == self._config.parent for name, value in options if name == "include_dir"):
            return f"mosquitto.conf does not include {self._config.parent}"
        named = dict(options)
        separate = named.get("per_listener_settings") == "true" and "listener" in named
        if not separate and not _ACCESS_OPTIONS.isdisjoint(named):
            return "it has access settings of its own, which hold for every listener; add a user there"
        return None

    def open(self, port: int, password: str, root_topic: str, local_port: int) -> None:
        """The user may read this device's topics and send it requests, and nothing else."""
        import pwd  # Windows has none, and must get as far as being told to pair on the Pi.

        options = dict(self._options())
        account = options.get("user", "mosquitto")
        try:
            owner = pwd.getpwnam(account)[2:4]
        except KeyError:
            raise PupildError(f"Mosquitto's user, {account}, does not exist") from None
        write_private(self._rights, _rights_file(root_topic), owner)
        write_private(self._passwords, _password_file(password), owner)
        lines = ["# Written by `pupild pair`, and removed by `pupild pair --revoke`."]
        if "listener" not in options:
            lines += [
                "per_listener_settings true",
                "# Naming any listener ends Mosquitto's default one, so it is named too.",
                f"listener {local_port} 127.0.0.1",
                "allow_anonymous true",
            ]
        lines += [
            f"listener {port}",
            "protocol websockets",
            "allow_anonymous false",
            f"password_file {self._passwords}",
            f"acl_file {self._rights}",
        ]
        write_private(self._config, "\n".join([*lines, ""]).encode(), mode=0o644)

    def admits_to(self, root_topic: str) -> bool:
        """Whether the listener is there, with rights to these topics."""
        present = all(path.exists() for path in (self._config, self._passwords, self._rights))
        return present and self._rights.read_bytes() == _rights_file(root_topic)

    def close(self) -> bool:
        """Whether there was a listener to remove."""
        was_open = self._config.exists()
        for path in (self._config, self._passwords, self._rights):
            path.unlink(missing_ok=True)
        return was_open

    def _options(self) -> list[tuple[str, str]]:
        return list(self._read(self.folder / "mosquitto.conf"))

    def _read(self, path: Path) -> Iterator[tuple[str, str]]:
        """Every option but ours."""
        for line in path.read_text(errors="replace").splitlines():
            name, value, *_ = [*line.strip().split(maxsplit=1), "", ""]
            yield name, value
            if name == "include_dir" and path.parent == self.folder:
                for included in sorted(set(Path(value).glob("*.conf")) - {self._config, path}):
                    yield from self._read(included)


def _rights_file(root_topic: str) -> bytes:
    return f"user {USER}\ntopic read {root_topic}/#\ntopic write {root_topic}/request/#\n".encode()


def _password_file(password: str) -> bytes:
    """Hashed by way of a file, which keeps the password out of the list of processes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "passwords")
        path.write_text(f"{USER}:{password}\n")
        done = subprocess.run(["mosquitto_passwd", "-U", path], capture_output=True, text=True)
        if done.returncode:
            raise PupildError(f"mosquitto_passwd failed: {done.stderr.strip()}")
        return path.read_bytes()
