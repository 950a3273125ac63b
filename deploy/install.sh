#!/bin/bash
# Install or upgrade pupild as a service. It asks no questions.
#
#   sudo deploy/install.sh [--config FILE] [--usb]
#
# --usb also makes the Pi a USB mouse and keyboard. Later upgrades keep that.
# Each release is built and checked beside the running one, and is undone if it does not start.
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
    new_config='' usb=''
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
            -h | --help) sed -n '2,/^set/s/^# \?//p' "$0" && exit ;;
            *) fail "usage: sudo deploy/install.sh [--config FILE] [--usb]" 2 ;;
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

install_packages() {
    local package missing=()
    for package in python3-venv python3-numpy python3-picamera2 python3-systemd; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' $package 2>/dev/null) == installed ]] || missing+=("$package")
    done
    if ! command -v mosquitto >/dev/null && [[ ! -e /etc/mosquitto/mosquitto.conf ]]; then
        missing+=(mosquitto mosquitto-clients)
        install -D -m 644 "$CHECKOUT/deploy/mosquitto/pupild.conf" /etc/mosquitto/conf.d/pupild.conf
    fi
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    apt-get -q update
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
import picamera2, systemd.daemon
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
    local file pid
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
    install -m 644 "$CHECKOUT/deploy/pupild.service" $UNIT
    install -D -m 755 "$CHECKOUT/deploy/pupild" $COMMAND
    install -m 755 "$CHECKOUT"/deploy/{uninstall.sh,usb-gadget} "$release"
    sync # A power cut must not leave the link pointing at a half-written release.
    ln -sfn "$release" $ROOT/current
    systemctl daemon-reload
    systemctl --quiet enable pupild
    systemctl restart pupild
    pid=$(systemctl show --value -p MainPID pupild)
    sleep $SETTLE_S
    [[ $pid != 0 && $(systemctl show --value -p MainPID pupild) == "$pid" ]] || fail "the service did not stay up"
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
    rm -rf "$release" "$work"
    echo "install.sh: failed; any version that was installed before is still in place" >&2
}

read_arguments "$@"
check_system
install_packages

REPLACED=("$ROOT/current" "$CONFIG" "$UNIT" "$COMMAND")
switched=
mkdir -p $ROOT
work=$(mktemp -d)
release=$(mktemp -d $ROOT/release-XXXXXX)
trap undo EXIT
chmod 755 "$release"
build_release
check_release
switch_release
trap - EXIT
rm -rf "$work"
find $ROOT -maxdepth 1 -name 'release-*' ! -path "$release" -exec rm -rf {} +
[[ ! $usb ]] || start_usb

say "Installed"
$COMMAND doctor || say "The service is running, but see to the points above; then run: sudo pupild doctor"
