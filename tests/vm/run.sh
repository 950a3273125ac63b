#!/bin/bash
# Run the installer and the service under real systemd, in a throwaway VM with no network.
#
#   sudo PYTHON=.venv/bin/python tests/vm/run.sh [trixie|bookworm] [fleet]
#
# With `fleet` it runs only the checks of fleet.py.
# Needs an x86_64 host with mmdebstrap, dpkg-dev and qemu-system-x86, and a Python that has pupild[demo].
# The disk is built once and kept in $VM_DIR. Each run boots it fresh.
set -euo pipefail
HERE=$(dirname "$(readlink -f "$0")")
CHECKOUT=$(readlink -f "$HERE/../..")
export PYTHON=${PYTHON:-python3}
suite=${1:-trixie}
EARLIER=${EARLIER:-a2d9830} # The release that a rollback goes back to.
case $suite in
    trixie) python=3.13 numpy=2.2.4 ;;
    bookworm) python=3.11 numpy=1.24.2 ;;
    *) echo "usage: $0 [trixie|bookworm] [fleet]" >&2 && exit 2 ;;
esac
folder=$(readlink -m "${VM_DIR:-$CHECKOUT/build/vm}/$suite")
share=$folder/share
[[ -e $folder/disk ]] || "$HERE/build.sh" "$suite" "$folder"

rm -rf "$share"/{checkout,earlier,faces,passed}
mkdir -p "$share"/{checkout,earlier}
echo "${2:-}" >"$share/only"
git -C "$CHECKOUT" archive "$EARLIER" pyproject.toml README.md LICENSE edge deploy models/weights | tar xC "$share/earlier"
cp -rL "$CHECKOUT"/{pyproject.toml,README.md,LICENSE,edge,deploy} "$share/checkout"
cp "$HERE"/{guest,machine,computer,pairing,usb,fleet}.py "$CHECKOUT/docs/reference/install.md" "$share"
PYTHONPATH=$CHECKOUT "$PYTHON" "$HERE/faces.py" "$share/faces"

# The guest's pip finds the newest NumPy beside apt's, as it would on PyPI, and has to pass it over.
"$PYTHON" -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
    <"$CHECKOUT/pyproject.toml" >"$folder/requirements.txt"
for pin in numpy "numpy==$numpy"; do
    "$PYTHON" -m pip download --quiet --dest "$share/wheels" --python-version "$python" --only-binary :all: \
        --requirement "$folder/requirements.txt" setuptools "$pin"
done

# With -icount the guest's clock follows its instructions, so a slow host cannot set off a time-out.
qemu-system-x86_64 -accel tcg -icount shift=0 -cpu max -m 2G -nic none -no-reboot \
    -display none -monitor none -serial stdio -drive "file=$folder/disk,format=raw,if=virtio,snapshot=on" \
    -virtfs "local,path=$share,mount_tag=share,security_model=none" \
    -kernel "$folder/kernel" -initrd "$folder/initrd" -append "root=/dev/vda rw \
        console=ttyS0 quiet panic=-1 mitigations=off systemd.mask=serial-getty@ttyS0.service" \
    </dev/null
[[ -e $share/passed ]]
