#!/bin/bash
# Build a fresh Debian disk, with the packages that the installer will ask for in a repository on it.
#
#   build.sh trixie|bookworm FOLDER
set -euo pipefail
HERE=$(dirname "$(readlink -f "$0")")
suite=$1 folder=$2
root=$folder/root package=$folder/picamera2 modules=$folder/picamera2/usr/lib/python3/dist-packages
rm -rf "$root" "$package"
mkdir -p "$modules" "$package/DEBIAN"

# Debian lacks Pi OS's python3-picamera2, so one is made here.
unpack() { "$PYTHON" -m pip install --quiet --no-deps --no-compile --target "$modules" "$@"; }
if [[ $suite == trixie ]]; then
    depends="python3-numpy, python3-pil, python3-piexif, python3-prctl, python3-libcamera, libcamera-ipa"
    unpack picamera2==0.3.38 videodev2 pidng
    unpack --python-version 3.13 --only-binary :all: simplejpeg
    echo "from picamera2 import virtual" >>"$modules/picamera2/__init__.py"
    cp "$HERE/virtual.py" "$modules/picamera2"
    echo "from unittest.mock import Mock; PixelFormats = Mock()" >"$modules/kms.py" # For previews only.
else
    # Bookworm's libcamera has no virtual camera. What stays is the module that breaks beside NumPy 2.
    depends="python3-numpy, python3-pil"
    unpack --python-version 3.11 --only-binary :all: simplejpeg==1.6.6
    echo "import simplejpeg" >"$modules/picamera2.py"
fi
cat >"$package/DEBIAN/control" <<END
Package: python3-picamera2
Version: 0.3.38
Architecture: amd64
Maintainer: pupild
Description: picamera2 for pupild's VM test
Depends: $depends
END

mirror=${MIRROR:-http://deb.debian.org/debian}
sources=("deb $mirror $suite main")
[[ $suite != trixie ]] || sources+=("deb $mirror trixie-backports main")
wanted="python3-venv python3-systemd mosquitto mosquitto-clients"
# What picamera2 depends on is there already, as on Pi OS; unpacking it under emulation takes minutes.
# shellcheck disable=SC2016 # mmdebstrap gives its hooks the root as $1.
mmdebstrap --variant=minbase --dpkgopt=force-unsafe-io \
    --include=systemd-sysv,udev,dbus,kmod,linux-image-amd64,python3,v4l-utils,iproute2 \
    --include="$depends" \
    --setup-hook="copy-in '$HERE/etc' /" \
    --customize-hook='mkdir -p "$1/srv/apt/partial"' \
    --customize-hook='chroot "$1" apt-get -qqy --download-only --no-install-recommends \
        -o Dir::Cache::archives=/srv/apt install '"$wanted" \
    "$suite" "$root" "${sources[@]}"

dpkg-deb --build "$package" "$root/srv/apt"
(cd "$root/srv/apt" && dpkg-scanpackages . >Packages)
echo "deb [trusted=yes] file:/srv/apt ./" >"$root/etc/apt/sources.list"
rm "$root/etc/apt/preferences.d/libcamera"
echo "127.0.0.1 localhost pupild-vm" >"$root/etc/hosts"
echo pupild-vm >"$root/etc/hostname"
systemctl --quiet --root "$root" enable vm-test.service
cp "$root"/boot/vmlinuz-* "$folder/kernel"
cp "$root"/boot/initrd.img-* "$folder/initrd"
mkfs.ext4 -qF -d "$root" "$folder/disk.new" 4G
mv "$folder/disk.new" "$folder/disk"
rm -rf "$root" "$package"
