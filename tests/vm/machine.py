"""Commands, the service and the broker, as the checks inside the VM see them."""

import json
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path("/mnt/checkout")
CONFIG = Path("/etc/pupild/config.toml")
CURRENT = Path("/opt/pupild/current")
PREVIOUS = CURRENT.with_name("previous")
INSTALL = CHECKOUT / "deploy/install.sh"
WEBCAM = "/dev/v4l/by-path/platform-vivid.0-video-index0"


def sh(command, ok=True):
    """Standard output and error together. With `ok=False`, the command must fail."""
    done = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert (done.returncode == 0) == ok, f"{command} gave {done.returncode}:\n{done.stdout}"
    return done.stdout.strip()


def until(probe, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (value := probe()):
        assert time.monotonic() < deadline, f"nothing came in {timeout_s} s"
        time.sleep(0.3)
    return value


@contextmanager
def running(command):
    with subprocess.Popen(f"exec {command}", shell=True, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def unit(name, service="pupild"):
    return sh(f"systemctl show --value -p {name} {service}")


def journal(match=""):
    return sh(f"journalctl -q -o cat -u pupild {match}")


def configure(toml):
    CONFIG.write_text(f'device_id = "vm"\n{toml}\n')
    sh("systemctl restart pupild")


def hear(name, count=1, login="", device="vm"):
    lines = sh(f"mosquitto_sub {login} -t pupild/{device}/{name} -C {count} -W 120").splitlines()
    return [json.loads(line) if line.startswith("{") else line for line in lines]


def camera_becomes(state):
    return until(lambda: hear("availability") == ["online"] and hear("state")[0]["camera"] == state)


def request(name, login="", device="vm", **body):
    topics = f"-t pupild/{device}/request/{name} -e pupild/{device}/response/{name}"
    return json.loads(sh(f"mosquitto_rr {login} {topics} -W 30 -m '{json.dumps(body)}'"))


def altered_checkout(file, addition):
    """The installer of a copy of the checkout, in which one file has more at its end."""
    sh(f"rm -rf /tmp/altered && cp -r {CHECKOUT} /tmp/altered")
    with Path("/tmp/altered", file).open("a") as text:
        text.write(addition)
    return "/tmp/altered/deploy/install.sh"
