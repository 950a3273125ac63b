"""The checks that run inside the VM, as root and in order. Each starts where the last one ended."""

import json
import math
import os
import platform
import re
import statistics
import sys
import time
import traceback
from pathlib import Path

import fleet
import pairing
import usb
from machine import (
    CHECKOUT,
    CONFIG,
    CURRENT,
    INSTALL,
    PREVIOUS,
    WEBCAM,
    altered_checkout,
    camera_becomes,
    configure,
    hear,
    journal,
    request,
    running,
    sh,
    unit,
    until,
)

HAS_VIRTUAL_CAMERA = platform.freedesktop_os_release()["VERSION_CODENAME"] == "trixie"
# The virtual camera repeats each picture, and at a lower rate it would count as frozen.
CAMERA = '[camera]\nfps = 10\nsource = "{}"\n'.format("picamera" if HAS_VIRTUAL_CAMERA else "/srv/frames")
VIRTUAL_CAMERA = """
Virtual0:
  supported_formats: [{width: 1280, height: 960, frame_rates: [10, 10]}]
  frames: {path: /srv/frames}
  model: faces
"""


def refuses_a_32_bit_os():
    Path("/tmp/bin").mkdir()
    sh("printf '#!/bin/sh\necho armhf' > /tmp/bin/dpkg && chmod +x /tmp/bin/dpkg")
    assert "32-bit" in sh(f"PATH=/tmp/bin:$PATH {INSTALL}", ok=False)
    assert not Path("/opt/pupild").exists()


def installs_unattended_with_a_config():
    sh("cp -r /mnt/faces/frames /srv && chmod -R a+rX /srv/frames")
    Path("/tmp/fleet.toml").write_text(f'device_id = "vm"\n{CAMERA}')
    print(sh(f"{INSTALL} --config /tmp/fleet.toml </dev/null").partition("==> Building")[2])
    assert (unit("ActiveState"), unit("UnitFileState")) == ("active", "enabled")
    assert Path(f"/proc/{unit('MainPID')}").owner() == "pupild"
    listening = [line.split()[3] for line in sh("ss -Hltn").splitlines()]
    assert all(address.startswith(("127.0.0.1:", "[::1]:")) for address in listening), listening


def keeps_apts_numpy():
    code = "import ai_edge_litert.interpreter, cv2, picamera2, numpy as n; print(n.__file__, n.__version__)"
    print(found := sh(f"{CURRENT}/bin/python -c '{code}, print(cv2.__version__)'"))
    assert "/usr/lib/python3/dist-packages/numpy" in found


def unit_is_valid_and_sandboxed():
    sh("systemd-analyze verify --recursive-errors=no pupild.service")
    print(sh("systemd-analyze security --threshold=20 pupild").splitlines()[-1])


def stays_up_without_a_pi_camera():
    camera_becomes("missing")
    assert "no such camera" in journal("CAMERA=missing DEVICE_ID=vm")
    assert "camera missing" in unit("StatusText")
    assert unit("NRestarts") == "0"
    Path("/usr/share/libcamera/pipeline/virtual").mkdir(parents=True, exist_ok=True)
    Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml").write_text(VIRTUAL_CAMERA)
    sh("systemctl restart pupild")


def publishes_the_right_pupils():
    truths = json.loads(Path("/mnt/faces/pupils.json").read_text())
    messages = hear("pupils", 24)
    errors, nearest = [], set()
    for message in messages:
        assert (message["status"], message["frame"]) == ("tracking", {"width": 1280, "height": 960}), message
        error, index = min(
            (max(math.dist((message[side]["x"], message[side]["y"]), truth[side]) for side in truth), index)
            for index, truth in enumerate(truths)
        )
        errors.append(error / math.dist(*truths[index].values()))
        nearest.add(index)
    latency_ms = statistics.median(message["latency_ms"] for message in messages)
    print(f"worst error {max(errors):.3f} of the pupil distance; median latency {latency_ms} ms")
    assert max(errors) < 0.05 and len(nearest) >= 3


def doctor_is_content():
    print(sh("pupild doctor"))


def watchdog_ends_a_hang():
    pid = unit("MainPID")
    sh(f"kill -STOP {pid}")
    until(lambda: unit("MainPID") not in (pid, "0") and unit("ActiveState") == "active")
    assert "Watchdog timeout" in journal()
    assert hear("pupils", 5)[-1]["status"] == "tracking"


def follows_a_usb_camera_through_its_faults():
    configure(f'[camera]\nfps = 10\nsource = "{WEBCAM}"')
    camera_becomes("missing")
    pid = unit("MainPID")
    sh("modprobe vivid num_inputs=1 input_types=0 node_types=0x1")
    camera_becomes("ok")
    frames = hear("pupils", 10)
    assert frames[-1]["frame"] == {"width": 1280, "height": 720}
    assert statistics.median(frame["latency_ms"] for frame in frames) < 500
    assert unit("MainPID") == pid

    sh("systemctl stop pupild")
    with running(f"v4l2-ctl -d {WEBCAM} --stream-mmap 2>&1") as rival:
        rival.stdout.read(1)
        sh("systemctl start pupild")
        camera_becomes("busy")
    camera_becomes("ok")

    pid = unit("MainPID")
    sh(f"v4l2-ctl -d {WEBCAM} -c percentage_of_dropped_buffers=100")
    until(lambda: unit("MainPID") != pid)
    assert "no frame" in journal("CAMERA=hung")
    sh(f"v4l2-ctl -d {WEBCAM} -c percentage_of_dropped_buffers=0")
    hear("pupils")

    sh(f"v4l2-ctl -d {WEBCAM} -c disconnect=1")
    camera_becomes("missing")


def a_bad_config_is_not_restarted():
    CONFIG.write_text("[camera]\nzom = 2\n")
    sh("systemctl restart pupild", ok=False)
    time.sleep(4)
    assert (unit("ActiveState"), unit("ExecMainStatus")) == ("failed", "2")
    assert "camera.zom" in journal()
    configure(CAMERA + "# A carer's own note.")


def upgrade_keeps_config_and_profiles():
    camera_becomes("ok")
    assert request("profile/set", profile="anna", dwell_ms=1500, create=True)["status"] == "ok"
    config, release, broker_pid = CONFIG.read_text(), CURRENT.resolve(), unit("MainPID", "mosquitto")
    token = pairing.TOKEN.read_text()
    sh("rm /etc/mosquitto/conf.d/pupild.conf")
    broker_files = sh("find /etc/mosquitto -type f -exec md5sum {} +")
    usb.install(altered_checkout("edge/errors.py", "UPGRADED = True\n"))
    sh(f"{CURRENT}/bin/python -c 'from edge.errors import UPGRADED'")
    assert (
        CONFIG.read_text() == config and pairing.TOKEN.read_text() == token and PREVIOUS.resolve() == release
    )
    assert "anna" in json.dumps(request("profile/list"))
    assert sh("find /etc/mosquitto -type f -exec md5sum {} +") == broker_files
    assert unit("MainPID", "mosquitto") == broker_pid


def failed_upgrade_leaves_the_old_version_running():
    config, release, pid = CONFIG.read_text(), CURRENT.resolve(), unit("MainPID")
    sh(altered_checkout("pyproject.toml", "[not TOML\n"), ok=False)
    Path("/tmp/fleet.toml").write_text("[camera]\nzoom = 0\n")
    assert "camera.zoom" in sh(f"{INSTALL} --config /tmp/fleet.toml", ok=False)
    assert unit("MainPID") == pid

    Path("/tmp/fleet.toml").write_text('device_id = "other"\n')
    installer = altered_checkout("edge/cli/run.py", "raise SystemExit('a release that cannot start')\n")
    assert "cannot start" in sh(f"{installer} --config /tmp/fleet.toml", ok=False)
    assert (CURRENT.resolve(), CONFIG.read_text()) == (release, config)
    assert sorted(Path("/opt/pupild").iterdir()) == sorted([CURRENT, release, PREVIOUS, PREVIOUS.resolve()])
    assert hear("pupils", 5)[-1]["status"] == "tracking"


def takes_its_password_from_a_credential():
    sh("install -m 600 /dev/null /etc/pupild/credentials/mqtt-password")
    Path("/etc/pupild/credentials/mqtt-password").write_text("s3cret\n")
    steps = re.search(r"```sh\n(sudo cp deploy/mosquitto.*?)```", Path("/mnt/install.md").read_text(), re.S)[
        1
    ]
    steps = re.sub(r"mosquitto_passwd (.*)", r"mosquitto_passwd -b \1 s3cret", steps.replace("sudo ", ""))
    sh(f"set -e; cd {CHECKOUT}\n{steps}")
    configure(f'{CAMERA}[mqtt]\nbroker = "mqtt://localhost:1884"\nusername = "controller"')
    until(lambda: "u'controller'" in sh("cat /var/log/mosquitto/mosquitto.log"))
    assert re.search(r"^ok +broker", sh("pupild doctor || true"), re.M)
    assert "s3cret" not in journal()
    Path("/etc/pupild/credentials/mqtt-password").unlink()
    configure(CAMERA)
    camera_becomes("ok")
    assert request("profile/list", "-p 1884 -u controller -P s3cret")["status"] == "ok"


def uninstalls():
    sh(f"{CURRENT}/uninstall.sh")
    assert unit("LoadState") == "not-found" and ":9001" not in sh("ss -Hltn") and usb.is_gone()
    assert "pupild" not in sh("stat -c %U /proc/[0-9]* || true").split()
    assert not any(map(os.path.lexists, ("/opt/pupild", "/usr/local/bin/pupild")))
    assert CONFIG.exists() and "anna" in sh("grep -r anna /var/lib/pupild; find /var/lib/pupild")
    sh(f"{CHECKOUT}/deploy/uninstall.sh --purge")
    assert not any(map(os.path.lexists, ("/etc/pupild", "/var/lib/pupild")))
    sh("getent passwd pupild", ok=False)
    assert unit("ActiveState", "mosquitto") == "active"


CHECKS = [
    refuses_a_32_bit_os,
    installs_unattended_with_a_config,
    keeps_apts_numpy,
    unit_is_valid_and_sandboxed,
    *([stays_up_without_a_pi_camera] if HAS_VIRTUAL_CAMERA else []),
    publishes_the_right_pupils,
    doctor_is_content,
    watchdog_ends_a_hang,
    follows_a_usb_camera_through_its_faults,
    a_bad_config_is_not_restarted,
    upgrade_keeps_config_and_profiles,
    failed_upgrade_leaves_the_old_version_running,
    takes_its_password_from_a_credential,
    pairing.the_page_asks_a_local_account_for_its_token,
    pairing.pairs_renews_and_revokes,
    pairing.a_pairing_whose_restart_fails_is_undone,
    usb.the_bridge_is_installed_for_the_next_boot,
    usb.points_and_clicks_once_for_each_dwell,
    usb.keeps_no_click_while_unplugged,
    usb.holds_nothing_after_kill_9,
    usb.presses_a_key_for_a_long_blink,
    uninstalls,
]

for check in CHECKS * (Path("/mnt/only").read_text().strip() != "fleet") + fleet.CHECKS:
    started = time.monotonic()
    try:
        check()
    except Exception:
        traceback.print_exc(file=sys.stdout)
        sys.exit(f"{sh('journalctl -q -n 40 -u pupild* -u mosquitto')}\nFAILED {check.__name__}")
    print(f"ok  {check.__name__} ({time.monotonic() - started:.0f} s)")
Path("/mnt/passed").touch()
