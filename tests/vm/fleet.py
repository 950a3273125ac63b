"""A Pi with only a webcam, its move to another Pi, and a rollback. It starts with nothing installed."""

import json
import math
import re
from pathlib import Path

from machine import CHECKOUT, CURRENT, INSTALL, PREVIOUS, WEBCAM, hear, request, running, sh, unit, until

ZONES = [{"name": "tea", "x": 0, "y": 0, "width": 0.5, "height": 1}]
OUTPUT = WEBCAM.replace("index0", "index1")


def device_id():
    return re.search(r"device (\S+),", sh("pupild doctor || true"))[1]


def what_it_has(device):
    until(lambda: hear("availability", device=device) == ["online"])
    profiles, zones = (request(name, device=device)["data"] for name in ("profile/list", "zones/get"))
    return profiles, zones, hear("state", device=device)[0]["profile"]


def add_anna(device, **fields):
    assert request("profile/set", device=device, profile="anna", create=True, **fields)["status"] == "ok"
    assert request("profile/select", device=device, profile="anna")["status"] == "ok"


def installs_with_only_a_webcam_and_no_config():
    """The kernel's virtual camera shows what is written to its virtual output."""
    sh("rm -rf /usr/share/libcamera/pipeline/virtual; modprobe -r vivid")
    shape = "num_inputs=1 input_types=3 num_outputs=1 output_types=1 ccs_cap_mode=0 ccs_out_mode=0"
    sh(f"modprobe vivid node_types=0x101 {shape} && udevadm settle")
    sh(f"v4l2-ctl -d {WEBCAM} -c hdmi_000_0_is_connected_to=2 || v4l2-ctl -d {WEBCAM} -c loop_video=1")
    sh("cp /mnt/faces/webcam.bgr /tmp")
    feed = (
        "--set-fmt-video-out pixelformat=BGR3 --stream-out-mmap --stream-from /tmp/webcam.bgr --stream-loop"
    )
    with running(f"v4l2-ctl --silent -d {OUTPUT} {feed} 2>/dev/null"):
        assert re.search(r"^ok +camera", said := sh(str(INSTALL)), re.M), said
        message = until(lambda: (it := hear("pupils", device="+")[0])["status"] == "tracking" and it)
    truth = json.loads(Path("/mnt/faces/webcam.json").read_text())
    error = max(math.dist((message[side]["x"], message[side]["y"]), truth[side]) for side in truth)
    print(f"error {error / math.dist(*truth.values()):.3f} of the pupil distance")
    assert error < 0.05 * math.dist(*truth.values()) and unit("NRestarts") == "0"


def a_backup_a_purge_an_install_and_a_restore_give_the_same_device():
    add_anna(device := device_id(), dwell_ms=1700)
    assert request("zones/set", device=device, zones=ZONES)["status"] == "ok"
    before = what_it_has(device)
    print(sh("pupild backup /root/saved.zip"))
    sh(f"{CHECKOUT}/deploy/uninstall.sh --purge")

    sh("modprobe -r vivid && modprobe vivid num_inputs=1 input_types=0 node_types=0x1 && udevadm settle")
    sh(f"v4l2-ctl -d {WEBCAM} -c percentage_of_dropped_buffers=100")
    Path("/tmp/new.toml").write_text('device_id = "another-pi"\ncamera.timeout_s = 0.2\n')
    assert "see to the points above" in sh(f"{INSTALL} --config /tmp/new.toml")
    assert unit("NRestarts") != "0", "the camera was meant to hang during the install"
    sh(f"v4l2-ctl -d {WEBCAM} -c percentage_of_dropped_buffers=0")

    print(sh("pupild restore /root/saved.zip"))
    assert (device_id(), what_it_has(device)) == (device, before)
    assert request("profile/set", device=device, profile="anna", dwell_ms=900)["data"]["saved"]
    sh(f"{CHECKOUT}/deploy/uninstall.sh --purge")


def a_rollback_runs_the_earlier_release():
    Path("/tmp/new.toml").write_text(f'device_id = "vm"\ncamera.source = "{WEBCAM}"\n')
    sh("/mnt/earlier/deploy/install.sh --config /tmp/new.toml")
    assert "no earlier release" in sh(f"{INSTALL} --rollback", ok=False)
    earlier, info = CURRENT.resolve(), hear("info")[0]
    add_anna("vm", dwell_ms=1700)
    sh("cp -a /var/lib/pupild /tmp/earlier-state")
    sh(str(INSTALL))
    assert PREVIOUS.resolve() == earlier and "restore" in sh("pupild")

    assert request("profile/set", profile="anna", select_by="blink")["status"] == "ok"
    pid, files = unit("MainPID"), sh("find /var/lib/pupild -type f -exec md5sum {} +")
    print(said := sh(f"{CURRENT}/install.sh --rollback", ok=False))
    assert "cannot open /var/lib/pupild/profiles/anna.json" in said
    assert (unit("MainPID"), sh("find /var/lib/pupild -type f -exec md5sum {} +")) == (pid, files)

    sh("systemctl stop pupild && cp -a /tmp/earlier-state/. /var/lib/pupild")
    sh(f"{CURRENT}/install.sh --rollback")
    assert sorted(CURRENT.parent.iterdir()) == [CURRENT, earlier] and "restore" not in sh("pupild")
    assert str(earlier) in sh(f"cat /proc/{unit('MainPID')}/maps")
    now = hear("info")[0]
    assert now["boot_id"] != info["boot_id"] and (now["version"], now["models"]) == (
        info["version"],
        info["models"],
    )
    assert hear("pupils") and hear("state")[0]["preferences"]["dwell_ms"] == 1700


CHECKS = [
    installs_with_only_a_webcam_and_no_config,
    a_backup_a_purge_an_install_and_a_restore_give_the_same_device,
    a_rollback_runs_the_earlier_release,
]
