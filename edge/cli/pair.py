"""`pupild pair`: open the page and the broker to a tablet, behind new credentials."""

import argparse
import ipaddress
import re
import secrets
import socket
from pathlib import Path

import ifaddr
import segno
from msgspec.structs import replace

from edge.cli import settings
from edge.cli.installed import changing_files, systemctl
from edge.config import Config
from edge.errors import ConfigError, PupildError
from edge.web.broker_listener import USER, BrokerListener
from edge.web.listener import local_name, page_url
from edge.web.pairing import FILE_NAME, Pairing, read_pairing, write_pairing

_PAGE_PORT = 8481
_BROKER_PORT = 9001
_MOSQUITTO = Path("/etc/mosquitto")
_UNTIL_RESTART = {
    "mosquitto": "any earlier password still works, and a new one does not",
    "pupild": "a new link does not work, and an earlier one's port stays open",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    settings.add_flags(parser)
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--revoke", action="store_true", help="close both again, and end the credentials")
    change.add_argument("--renew", action="store_true", help="replace the credentials with new ones")
    parser.add_argument(
        "--host", type=_host, help=f"the name or address in the URL (default: {local_name()})"
    )
    parser.add_argument("--page-port", type=_port, metavar="PORT", help=f"default: {_PAGE_PORT}")
    parser.add_argument("--broker-port", type=_port, metavar="PORT", help=f"default: {_BROKER_PORT}")
    parser.add_argument(
        "--mosquitto", type=Path, metavar="DIR", help=f"default: as when paired, or else {_MOSQUITTO}"
    )
    parser.add_argument("--no-restart", action="store_true", help="leave restarting the services to you")


def run(args: argparse.Namespace) -> int:
    with changing_files("pair"):
        (_revoke if args.revoke else _pair)(settings.load(args), args)
    return 0


def _pair(config: Config, args: argparse.Namespace) -> None:
    if not config.web.enabled:
        raise ConfigError("the page is switched off: set web.enabled = true")
    try:
        old = read_pairing(config.state_dir)
    except PupildError as error:
        raise PupildError(f"{error}; as root, `pupild pair --revoke` clears it") from None
    brokers = _brokers(old, args)
    obstacle = brokers[0].obstacle(config.mqtt.address)
    new = _wanted(old, args, None if obstacle else brokers[0])
    if new != old or not (obstacle or brokers[0].admits_to(config.root_topic)):
        _check_ports(old, new, config)
        try:
            _restart(_install(new, config, brokers), args)
        except (PupildError, OSError):
            # A broker that will not start would silence the device.
            _restart(_install(old, config, brokers), args)
            raise
    _show(new, config, obstacle)


def _revoke(config: Config, args: argparse.Namespace) -> None:
    """Says of the link and of the password only what this run has brought about."""
    try:
        old = read_pairing(config.state_dir)
    except PupildError:
        old = None  # A damaged record is removed all the same.
    brokers = _brokers(old, args)
    services = _install(None, config, brokers)
    if "pupild" in services:
        print("The paired link no longer works.")
    else:
        print(f"No link is paired in {config.state_dir}.")
    _restart(services, args)
    if "mosquitto" in services:
        if not args.no_restart:
            print("The broker's password no longer works.")
    elif old and old.broker_port:
        raise PupildError(
            f"the broker's password may still work, as its listener is not in {brokers[0].folder}; "
            "run this again with --mosquitto and the folder that you paired with"
        )


def _brokers(old: Pairing | None, args: argparse.Namespace) -> list[BrokerListener]:
    """The folder that was asked for, then the one that the pairing was made in."""
    folders = [Path(folder).absolute() for folder in (args.mosquitto, old and old.mosquitto) if folder]
    return [BrokerListener(folder) for folder in folders or [_MOSQUITTO]]


def _wanted(old: Pairing | None, args: argparse.Namespace, broker: BrokerListener | None) -> Pairing:
    """What is not asked for stays as it was, so that running this again only prints the link."""
    fresh = Pairing(
        host=args.host or (old.host if old else local_name()),
        page_port=args.page_port or (old.page_port if old else _PAGE_PORT),
        broker_port=(args.broker_port or (old and old.broker_port) or _BROKER_PORT) if broker else None,
        mosquitto=str(broker.folder) if broker else None,
        token=secrets.token_urlsafe(18),
        broker_password=secrets.token_hex(12),
    )
    if old is None or args.renew:
        return fresh
    return replace(fresh, token=old.token, broker_password=old.broker_password)


def _check_ports(old: Pairing | None, new: Pairing, config: Config) -> None:
    if new.page_port in (new.broker_port, config.web.port):
        raise ConfigError(f"--page-port needs a port of its own, not {new.page_port}")
    ours = (old.page_port, old.broker_port) if old else ()
    for flag, port in (("--page-port", new.page_port), ("--broker-port", new.broker_port)):
        if port is not None and port not in ours and not _is_free(port):
            raise PupildError(
                f"port {port} is taken; choose another with {flag}. If an earlier pairing still holds it, "
                "run `sudo systemctl restart pupild mosquitto`"
            )


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("", port)).close()
    except OSError:
        return False
    return True


def _install(pairing: Pairing | None, config: Config, brokers: list[BrokerListener]) -> list[str]:
    """Leaves this pairing and no other. Returns the services that must restart."""
    path = config.state_dir / FILE_NAME
    was_paired = path.exists()
    closed = [broker.close() for broker in brokers]
    if pairing is None:
        path.unlink(missing_ok=True)
    else:
        config.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_pairing(config.state_dir, pairing)
    if pairing and pairing.broker_port:
        broker = BrokerListener(Path(pairing.mosquitto)) if pairing.mosquitto else brokers[0]
        broker.open(pairing.broker_port, pairing.broker_password, config.root_topic, config.mqtt.address.port)
    changed = {"mosquitto": any(closed) or (pairing and pairing.broker_port), "pupild": was_paired or pairing}
    return [service for service in changed if changed[service]]


def _restart(services: list[str], args: argparse.Namespace) -> None:
    for service in services:
        if args.no_restart:
            print(f"Restart {service}: until then {_UNTIL_RESTART[service]}.")
        else:
            systemctl("restart", service, " (--no-restart leaves that to you)")


def _show(pairing: Pairing, config: Config, obstacle: str | None) -> None:
    hosts = dict.fromkeys([pairing.host, *_addresses()])
    url, *others = (page_url(host, pairing.page_port, pairing.token) for host in hosts)
    segno.make_qr(url).terminal(compact=True)
    print(f"Page      {url}")
    for other in others:
        print(f"  or      {other}")
    if pairing.broker_port is None:
        print(f"Broker    left alone: {obstacle}")
    else:
        print(f"Broker    {page_url(pairing.host, pairing.broker_port).replace('http', 'ws', 1)}")
        print(f"User      {USER}\nPassword  {pairing.broker_password}\nTopics    {config.root_topic}/#")
    print("\nAnyone with the link can see the camera's picture. `pupild pair --revoke` ends it.")


def _addresses() -> list[str]:
    found = (
        ipaddress.ip_address(ip.ip)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
    )
    return [str(address) for address in found if not address.is_loopback]


def _host(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,253}|[0-9A-Fa-f]*(:[0-9A-Fa-f]*){2,7}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a host name or an address")
    return text.lower()


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port, from 1 to 65535")
    return int(text)
