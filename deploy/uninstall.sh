#!/bin/bash
# Remove pupild. The config and people's profiles stay, unless --purge is given.
#
#   sudo deploy/uninstall.sh [--purge]
set -euo pipefail
export PATH="$PATH:/usr/sbin:/sbin"

if [[ $* != "" && $* != --purge ]] || ((EUID != 0)); then
    echo "usage: sudo $0 [--purge]" >&2
    exit 2
fi

if [[ -x /opt/pupild/current/bin/pupild ]]; then
    # Closes the broker's port for a paired tablet, even when the config is broken.
    /opt/pupild/current/bin/pupild pair --revoke --config /dev/null >/dev/null ||
        echo "Could not end a pairing: look for pupild's files in /etc/mosquitto/conf.d" >&2
fi
if [[ -e /etc/systemd/system/pupild-usb.service ]]; then
    systemctl --quiet disable --now pupild-usb
    systemctl stop pupild-gadget
    "$(dirname "$(readlink -f "$0")")/usb-gadget" disable-port
fi
# After the pairing, since ending one restarts the service.
if [[ -e /etc/systemd/system/pupild.service ]]; then
    systemctl --quiet disable --now pupild
fi
rm -rf /opt/pupild /usr/local/bin/pupild /etc/systemd/system/pupild{,-gadget,-usb}.service
systemctl daemon-reload

if [[ $* == --purge ]]; then
    rm -rf /etc/pupild /var/lib/pupild /etc/systemd/system/pupild{,-gadget,-usb}.service.d
    rm -f /etc/mosquitto/conf.d/pupild.conf
    ! getent passwd pupild >/dev/null || userdel pupild
    echo "Removed pupild, its config and its profiles. Packages from apt stay."
else
    echo "Removed pupild. /etc/pupild and /var/lib/pupild stay, as do packages from apt."
fi
