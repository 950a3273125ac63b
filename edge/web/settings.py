"""The setup page's settings, as the config file gives them."""

import ipaddress
import re
from typing import Annotated

import msgspec


def is_loopback(host: str) -> bool:
    """Whether this name or address can only mean the machine itself."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class WebSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8480
    """0 takes any free port."""
    token: str | None = None
    """A secret that every browser must give. Any host but loopback needs one."""
    names: tuple[str, ...] = ()
    """Further names that browsers may use for this machine, such as a proxy's."""

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[A-Za-z0-9_.~-]{16,256}", self.token):
            raise ValueError("token needs 16 to 256 letters, digits or any of _.~-")
        if self.enabled and self.token is None and not is_loopback(self.host):
            raise ValueError(
                f"the page shows a face, so on {self.host or 'every address'} it needs a token: "
                "set web.token, or leave it on loopback and run `pupild pair`"
            )
