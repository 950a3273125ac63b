"""All settings, from flags, then PUPILD_* variables, then systemd's credentials, then TOML."""

import contextlib
import difflib
import hashlib
import os
import socket
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from edge.control.settings import DeviceSettings
from edge.errors import ConfigError
from edge.gaze.settings import GazeSettings
from edge.mqtt.settings import MqttSettings, StreamSettings, hide_login
from edge.protocol import UNREADABLE
from edge.sources.settings import CameraSettings
from edge.vision.settings import TrackerSettings
from edge.web.settings import WebSettings

DEFAULT_PATH = Path("/etc/pupild/config.toml")
MAX_FILE_BYTES = 1 << 20
SERIAL_FILES = (Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id"))
SECRETS = ("mqtt.password", "web.token")
FLAGS = {
    "source": "camera.source",
    "broker": "mqtt.broker",
    "device_id": "device_id",
    "model": "tracker.model",
    "web": "web",
    "home_assistant": "mqtt.home_assistant",
}
"""The key that each flag sets. A flag's name in capitals is a variable too, as in PUPILD_SOURCE."""
_KIOSK = dict.fromkeys(
    ("streams.pupils.enabled", "streams.gaze.enabled", "device.blinks", "device.trace"), False
)
PRESETS = {
    "kiosk": _KIOSK,
    "summary": _KIOSK | {f"streams.{name}.enabled": False for name in ("event", "visit", "stats", "state")},
}


def _device_id() -> str:
    """From the board's serial number, so that cloned SD cards differ. Hashed, as it is published."""
    serial = next((file.read_bytes() for file in SERIAL_FILES if file.is_file()), b"")
    return hashlib.sha256(b"pupild" + (serial or socket.gethostname().encode())).hexdigest()[:10]


def _state_dir() -> Path:
    if folder := os.environ.get("STATE_DIRECTORY"):
        return Path(folder)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        return Path("/var/lib/pupild")
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "pupild"


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    """Of the file's format."""
    device_id: str = msgspec.field(default_factory=_device_id)
    state_dir: Path = msgspec.field(default_factory=_state_dir)
    preset: Literal["kiosk", "summary"] | None = None
    camera: CameraSettings = CameraSettings()
    tracker: TrackerSettings = TrackerSettings()
    gaze: GazeSettings = GazeSettings()
    device: DeviceSettings = DeviceSettings()
    mqtt: MqttSettings = MqttSettings()
    streams: StreamSettings = StreamSettings()
    web: WebSettings = WebSettings()

    def __post_init__(self) -> None:
        name = self.device_id
        if not 0 < len(name) <= 64 or not name.isprintable() or set(name) & set("/+#"):
            raise ValueError(f"device_id needs 1 to 64 characters and no /, + or #, not {name!r}")

    @property
    def root_topic(self) -> str:
        return f"{self.mqtt.prefix}/{self.device_id}"

    @property
    def camera_key(self) -> str:
        """The settings that change where a face appears in the frame, and so spoil a calibration."""
        return f"{self.camera.key} rotation={self.tracker.rotation} mirrored={self.tracker.mirrored}"


def _types(table: type[msgspec.Struct], above: str = "") -> Iterator[tuple[str, Any]]:
    for field in msgspec.structs.fields(table):
        if isinstance(field.type, type) and issubclass(field.type, msgspec.Struct):
            yield from _types(field.type, f"{above}{field.name}.")
        else:
            yield above + field.name, field.type


KEYS = dict(_types(Config))
"""The type of every setting, by its dotted key."""
_TABLES = {key[:end] for key in KEYS for end, letter in enumerate(key) if letter == "."}
_VARIABLES = {
    "PUPILD_" + name.upper().replace(".", "_"): key for name, key in ({k: k for k in KEYS} | FLAGS).items()
}


class _Given(NamedTuple):
    key: str
    value: object
    origin: str
    typed: bool = False
    """Whether the value has its type already, as TOML's have, or may be text that spells it."""


def load(path: Path | None = None, overrides: Mapping[str, object] | None = None) -> Config:
    """`overrides` are by dotted key, as in {"mqtt.broker": URL}; those that are None are not given."""
    flags = [_Given(key, value, "command line") for key, value in (overrides or {}).items()]
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for given in (*_from_file(path), *_from_credentials(), *_from_variables(), *flags):
        if given.value is not None:
            for part in _split_address(given):
                values[part.key], origins[part.key] = _checked(part), part.origin
    tables: dict[str, Any] = {}
    for key, value in (PRESETS.get(values.get("preset", ""), {}) | values).items():
        *names, leaf = key.split(".")
        table = tables
        for name in names:
            table = table.setdefault(name, {})
        table[leaf] = value
    try:
        return msgspec.convert(tables, Config, dec_hook=_path)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$.")
        table_name = place.rstrip("`")
        key = f"{table_name}.{reason.split()[0]}".lstrip(".")
        where = f"{origins[key]}: " if key in origins else ""
        raise ConfigError(f"{where}{table_name and f'[{table_name}] '}{reason}") from None


def file_path(path: Path | None = None) -> Path:
    return Path(path or os.environ.get("PUPILD_CONFIG") or DEFAULT_PATH)


def credential_path(key: str) -> Path | None:
    """The file in which systemd would hand over this secret."""
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    return Path(folder, key.replace(".", "-")) if folder and key in SECRETS else None


def _from_file(path: Path | None) -> Iterator[_Given]:
    named, path = path or os.environ.get("PUPILD_CONFIG"), file_path(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_BYTES + 1)
        if len(text) > MAX_FILE_BYTES:
            raise ConfigError(f"{path}: a config file may be 1 MB at most")
        yield from _flatten(tomllib.loads(text), str(path))
    except OSError as error:
        if named or not isinstance(error, FileNotFoundError):
            raise ConfigError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise ConfigError(f"{path}: its brackets are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from None


def _flatten(table: dict[str, Any], origin: str, above: str = "") -> Iterator[_Given]:
    for name, value in table.items():
        if isinstance(value, dict) and above + name in _TABLES:
            yield from _flatten(value, origin, f"{above}{name}.")
        else:
            yield _Given(above + name, value, origin, typed=True)


def _from_credentials() -> Iterator[_Given]:
    for key in SECRETS:
        if file := credential_path(key):
            try:
                secret = file.read_text(encoding="utf-8-sig").rstrip("\n") if file.exists() else ""
            except (OSError, UnicodeDecodeError):
                raise ConfigError(f"{file}: this credential cannot be read as UTF-8 text") from None
            yield _Given(key, secret or None, str(file))


def _from_variables() -> Iterator[_Given]:
    for name, text in sorted(os.environ.items()):
        if name.startswith("PUPILD_") and name != "PUPILD_CONFIG":
            if name not in _VARIABLES:
                raise ConfigError(f"unknown variable {name}{_suggestion(name, list(_VARIABLES))}")
            yield _Given(_VARIABLES[name], text or None, name)


def _split_address(given: _Given) -> list[_Given]:
    """`--web HOST:PORT` stands for three settings."""
    if given.key != "web" or given.typed:
        return [given]
    host, _, port = str(given.value).rpartition(":")
    if not host:
        raise ConfigError(f"{given.origin}: web needs HOST:PORT, not {given.value!r}")
    parts = {"web.enabled": True, "web.host": host.strip("[]"), "web.port": port}
    return [_Given(key, value, given.origin) for key, value in parts.items()]


def _checked(given: _Given) -> object:
    key, value, origin, typed = given
    if key in _TABLES:
        raise ConfigError(f"{origin}: {key} must be a table, headed [{key}]")
    if key not in KEYS:
        raise ConfigError(f"{origin}: unknown key {key!r}{_suggestion(key, [*KEYS, *_TABLES])}")
    if not typed and key not in SECRETS and isinstance(value, str) and value.startswith("["):
        with contextlib.suppress(*UNREADABLE):
            value = msgspec.json.decode(value)
    if key == "camera.source" and type(value) is int:
        value = str(value)
    try:
        return msgspec.convert(value, KEYS[key], strict=typed, dec_hook=_path)
    except msgspec.ValidationError as error:
        shown = "***" if key in (*SECRETS, "camera.source") else hide_login(repr(value))
        raise ConfigError(f"{origin}: {key} = {shown}: {_expected(KEYS[key]) or error}") from None


def _expected(kind: Any) -> str | None:
    """msgspec does not list the choices when it refuses one."""
    info = msgspec.inspect.type_info(kind)
    for option in info.types if isinstance(info, msgspec.inspect.UnionType) else [info]:
        if isinstance(option, msgspec.inspect.LiteralType):
            return "Expected " + " or ".join(map(repr, option.values))
    return None


def _suggestion(name: str, known: list[str]) -> str:
    leaf = name.rpartition(".")[2]
    elsewhere = [key for key in known if key.endswith(f".{leaf}") or key == leaf]
    close = elsewhere or difflib.get_close_matches(name, known, n=1)
    return f"; did you mean {close[0]}?" if close else ""


def _path(_kind: type, value: Any) -> Path:
    if not isinstance(value, str | Path) or not value:
        raise TypeError("Expected a path")
    return Path(os.path.expanduser(value))  # noqa: PTH111 - Path.expanduser raises for an unknown user.
