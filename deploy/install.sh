#!/bin/bash
# Install or upgrade pupild as a service. It asks no questions.
#
#   sudo deploy/install.sh [--config FILE] [--usb]
#   sudo deploy/install.sh --rollback [--config FILE] [--force]
#
# --usb also makes the Pi a USB mouse and keyboard. Later upgrades keep that.
# Each release is built and checked beside the running one, and is undone if it does not start.
# --rollback goes back to the release before, if that can open today's files or --force is given.
set -euo pipefail
umask 022
export DEBIAN_FRONTEND=noninteractive PATH="$PATH:/usr/sbin:/sbin"

CHECKOUT=$(dirname "$(dirname "$(readlink -f "$0")")")
ROOT=/opt/pupild
CONFIG=/etc/pupild/config.toml
UNIT=/etc/systemd/system/pupild.service
COMMAND=/usr/local/bin/pupild
TOKEN=/etc/pupild/credentials/web-token
USB_UNITS=(/etc/systemd/system/pupild-{gadget,usb}.service)
SETTLE_S=5

say() { echo "==> $*"; }
fail() {
    echo "install.sh: $1" >&2
    exit "${2:-1}"
}

read_arguments() {
    new_config='' usb='' rollback='' force=''
    [[ ! -e ${USB_UNITS[0]} ]] || usb=yes
    while (($#)); do
        case $1 in
            --config=*) set -- --config "${1#*=}" "${@:2}" && continue ;;
            --config)
                new_config=${2:-}
                [[ -f $new_config ]] || fail "$new_config: no such config file" 2
                shift
                ;;
            --usb) usb=yes ;;
            --rollback) rollback=yes ;;
            --force) force=yes ;;
            -h | --help) sed -n '2,/^set/s/^# \?//p' "$0" && exit ;;
            *) fail "usage: sudo deploy/install.sh [--config FILE] [--usb] [--rollback [--force]]" 2 ;;
        esac
        shift
    done
}

check_system() {
    command -v apt-get >/dev/null || fail "this needs Raspberry Pi OS or Debian"
    # Not uname: 32-bit Pi OS runs a 64-bit kernel.
    case $(dpkg --print-architecture) in
        arm64 | amd64) ;;
        *) fail "this OS is 32-bit, and LiteRT runs only on 64-bit: write Raspberry Pi OS (64-bit) to the card" ;;
    esac
    ((EUID == 0)) || fail "run it as root: sudo $0"
    [[ -d /run/systemd/system ]] || fail "systemd is not running"
    /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "this needs Python 3.11 or later: Raspberry Pi OS Bookworm or Trixie"
    exec {lock}</etc/systemd/system
    flock --nonblock "$lock" || fail "another install is running"
}

is_installed() { [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

install_packages() {
    local package missing=()
    for package in python3-venv python3-numpy python3-systemd; do
        is_installed $package || missing+=("$package")
    done
    if ! command -v mosquitto >/dev/null && [[ ! -e /etc/mosquitto/mosquitto.conf ]]; then
        missing+=(mosquitto mosquitto-clients)
        install -D -m 644 "$CHECKOUT/deploy/mosquitto/pupild.conf" /etc/mosquitto/conf.d/pupild.conf
    fi
    if ((${#missing[@]})) || ! is_installed python3-picamera2; then
        apt-get -q update
    fi
    # Debian itself has no such package, and a USB camera needs none.
    if ! is_installed python3-picamera2 && apt-get -qs install python3-picamera2 &>/dev/null; then
        missing+=(python3-picamera2)
    fi
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    # A new Pi's own updates may hold the lock for minutes.
    apt-get -qy -o DPkg::Lock::Timeout=600 install --no-install-recommends "${missing[@]}"
}

build_release() {
    say "Building $release"
    # pip builds inside the source tree, and would leave root's files in the checkout.
    mkdir "$work/source"
    cp -rL "$CHECKOUT"/{pyproject.toml,README.md,LICENSE,edge} "$work/source"
    # picamera2's modules are compiled for apt's NumPy, and fail to import beside a newer one.
    PYTHONPATH=/usr/lib/python3/dist-packages /usr/bin/python3 -Pc \
        'import numpy; print(f"numpy=={numpy.__version__}")' >"$work/constraints"
    /usr/bin/python3 -m venv --system-site-packages "$release"
    "$release/bin/pip" install --quiet --no-cache-dir --no-warn-conflicts --prefer-binary \
        --constraint "$work/constraints" "$work/source"
    install -m 755 "$CHECKOUT"/deploy/{install.sh,uninstall.sh,usb-gadget} "$release"
    install -D -m 644 "$CHECKOUT/deploy/pupild.service" "$release$UNIT"
    install -D -m 755 "$CHECKOUT/deploy/pupild" "$release$COMMAND"
    if can_import_picamera2 $ROOT/current && ! can_import_picamera2 "$release"; then
        fail "picamera2 works in the running release and not in this one: $(tail -1 "$work/picamera2.log")"
    fi
}

can_import_picamera2() { "$1/bin/python" -Ic 'import picamera2' &>"$work/picamera2.log"; }

# The earlier release's own code reads each file, and changes none.
check_stored_files() {
    "$release/bin/python" -I - "$work/config.toml" <<'PYTHON' && return
import pathlib, sys
import msgspec
from edge import __version__, config
from edge.storage.records import Profile, SavedState
folder = config.load(pathlib.Path(sys.argv[1])).state_dir
refused = False
for path in (*folder.glob("state.json"), *folder.glob("profiles/[!.]*.json")):
    try:
        kind = SavedState if path.parent == folder else Profile
        msgspec.json.decode(path.read_text("utf-8-sig"), type=kind)
    except ValueError as error:
        refused = True
        print(f"install.sh: pupild {__version__} cannot open {path}: {error}", file=sys.stderr)
sys.exit(refused)
PYTHON
    [[ $force ]] || fail "it would set those files aside, and start paused or without those profiles.
To go back all the same, run \`sudo pupild backup FILE\`, and then this again with --force."
}

check_release() {
    say "Checking the release and the config"
    getent passwd pupild >/dev/null ||
        useradd --system --user-group --home-dir /var/lib/pupild --shell /usr/sbin/nologin pupild
    local config=${new_config:-$CONFIG}
    [[ -e $config ]] || config=$CHECKOUT/deploy/config.toml
    cp "$config" "$work/config.toml"
    "$release/bin/python" -I - "$config" <<'PYTHON'
import pathlib, sys
import systemd.daemon
from edge import Tracker, config, errors
try:
    config.load(pathlib.Path(sys.argv[1]))
    Tracker()
except errors.PupildError as error:
    print(f"install.sh: {error}", file=sys.stderr)
    sys.exit(error.exit_code)
PYTHON
}

switch_release() {
    say "Starting the service"
    local file pid started
    for file in "${REPLACED[@]}"; do
        [[ ! -e $file ]] || cp -a --parents "$file" "$work"
    done
    switched=yes
    install -d -m 755 /etc/pupild
    install -d -m 700 /etc/pupild/credentials
    if ! grep -qs '[^[:space:]]' $TOKEN; then
        # Without one, any account on the Pi could watch the camera.
        /usr/bin/python3 -Ic 'import secrets; print(secrets.token_urlsafe(18))' | install -m 600 /dev/stdin $TOKEN
    fi
    if ! cmp -s "$work/config.toml" $CONFIG; then
        install -m 640 -g pupild --backup=numbered "$work/config.toml" $CONFIG
    fi
    chgrp pupild $CONFIG && chmod g+r $CONFIG
    # The release that is leaving takes its units and its command along, for a rollback.
    for file in "${OF_A_RELEASE[@]}"; do
        [[ ! -e $file || ! $leaving ]] || cp -a --parents "$file" "$leaving"
        [[ ! -e $release$file ]] || install -D -m "$(stat -c %a "$release$file")" "$release$file" "$file"
    done
    sync # A power cut must not leave the link pointing at a half-written release.
    ln -sfn "$release" $ROOT/current
    systemctl daemon-reload
    systemctl --quiet enable pupild
    started=$(date +%s.%6N)
    systemctl restart pupild
    pid=$(systemctl show --value -p MainPID pupild)
    sleep $SETTLE_S
    [[ $pid != 0 && $(systemctl show --value -p MainPID pupild) == "$pid" ]] ||
        # It exits to open a hung camera afresh, which is the camera's fault and not the release's.
        [[ $(journalctl -q -o cat -u pupild --since "@$started" CAMERA=hung) ]] ||
        fail "the service did not stay up"
}

# Installing the same code again, as for a new config, keeps the release before it.
keep_one_earlier_release() {
    local code=({"$leaving","$release"}/lib/python3*/site-packages/edge)
    if [[ $rollback ]]; then
        rm $ROOT/previous
    elif [[ $leaving ]] && ! diff -rq -x __pycache__ "${code[@]}" &>/dev/null; then
        ln -sfn "$leaving" $ROOT/previous
    fi
    find $ROOT -maxdepth 1 -name 'release-*' ! -path "$release" ! -path "$(readlink $ROOT/previous)" -exec rm -rf {} +
}

start_usb() {
    say "Setting up the USB mouse and keyboard"
    install -m 644 "$CHECKOUT"/deploy/pupild-{gadget,usb}.service /etc/systemd/system
    [[ -e /etc/pupild/usb.env ]] || install -m 644 "$CHECKOUT/deploy/usb.env" /etc/pupild
    systemctl daemon-reload
    systemctl --quiet enable pupild-usb
    local ports=(/sys/class/udc/*)
    if "$release/usb-gadget" enable-port && [[ ! -e ${ports[0]} ]]; then
        say "Reboot to turn the USB-C port into a device"
    elif ! systemctl restart pupild-usb; then
        journalctl --no-pager -o cat -n 5 -u pupild-gadget -u pupild-usb >&2
        fail "pupild is installed and running, but its USB bridge did not start"
    fi
}

undo() {
    set +e
    if [[ $switched ]]; then
        journalctl --no-pager -o cat -n 15 -u pupild >&2
        [[ -e $work$UNIT ]] || systemctl --quiet disable --now pupild
        local file
        for file in "${REPLACED[@]}"; do
            rm -f "$file"
            [[ ! -e $work$file && ! -L $work$file ]] || cp -a "$work$file" "$file"
        done
        systemctl daemon-reload
        [[ ! -e $UNIT ]] || systemctl restart pupild
    fi
    rm -rf "$work"
    [[ $rollback ]] || rm -rf "$release"
    echo "install.sh: failed; any version that was installed before is still in place" >&2
}

read_arguments "$@"
check_system

OF_A_RELEASE=("$UNIT" "$COMMAND" "${USB_UNITS[@]}")
REPLACED=("$ROOT/current" "$CONFIG" "${OF_A_RELEASE[@]}")
leaving=$(readlink -e $ROOT/current || true)
switched=
if [[ $rollback ]]; then
    release=$(readlink -e $ROOT/previous) || fail "there is no earlier release to go back to"
else
    install_packages
    mkdir -p $ROOT
    release=$(mktemp -d $ROOT/release-XXXXXX)
    chmod 755 "$release"
fi
work=$(mktemp -d)
trap undo EXIT
[[ $rollback ]] || build_release
check_release
[[ ! $rollback ]] || check_stored_files
switch_release
trap - EXIT
rm -rf "$work"
keep_one_earlier_release
if [[ $usb && $rollback ]]; then
    systemctl try-restart pupild-usb
elif [[ $usb ]]; then
    start_usb
fi

say "Installed"
$COMMAND doctor || say "The service is running, but see to the points above; then run: sudo pupild doctor"
