"""Two hosts of our own, each a network namespace, joined by a cable and to nothing else."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

DEVICE_ADDRESS, TABLET_ADDRESS = "192.0.2.1", "192.0.2.2"
_NEW_NETWORK = ("unshare", "--user", "--map-root-user", "--net")


@dataclass(frozen=True)
class Host:
    pid: int

    @property
    def enter(self) -> tuple[str, ...]:
        """Goes before a command, to run it on this host."""
        return "nsenter", f"--target={self.pid}", "--user", "--net", "--preserve-credentials"

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*self.enter, *command], capture_output=True, text=True, timeout=90)


def namespaces_allowed() -> bool:
    return subprocess.run([*_NEW_NETWORK, "true"], capture_output=True).returncode == 0


@contextmanager
def device_and_tablet() -> Iterator[tuple[Host, Host]]:
    with ExitStack() as stack:

        def hold(*command: str) -> Host:
            """The namespace lasts until `cat` loses its input."""
            holder = stack.enter_context(
                subprocess.Popen(
                    [*command, "sh", "-c", "echo; exec cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
            )
            assert holder.stdout and holder.stdout.readline(), "could not make a network namespace"
            return Host(holder.pid)

        device = hold(*_NEW_NETWORK)
        tablet = hold(*device.enter, "unshare", "--net")
        cable = f"ip link add name lan type veth peer name lan netns {tablet.pid} && "
        for host, address, first in ((device, DEVICE_ADDRESS, cable), (tablet, TABLET_ADDRESS, "")):
            script = f"{first}ip address add {address}/24 dev lan && ip link set lan up && ip link set lo up"
            done = host.run("sh", "-c", script)
            assert done.returncode == 0, done.stderr
        yield device, tablet
