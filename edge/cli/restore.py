"""`pupild restore`: make this machine the device that a backup holds."""

import argparse
from contextlib import ExitStack, suppress
from pathlib import Path

from edge import config
from edge.backup import archive, restoring
from edge.backup.swap import own_like_folder, swapped
from edge.cli import settings
from edge.cli.installed import changing_files, systemctl
from edge.daemon.state_lock import state_lock
from edge.errors import PupildError
from edge.web.pairing import FILE_NAME as PAIRING

UNIT = Path("/etc/systemd/system/pupild.service")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what `pupild backup` wrote")
    settings.add_flags(parser)


def run(args: argparse.Namespace) -> int:
    config_path = config.file_path(args.config)
    is_service = config_path == config.DEFAULT_PATH and UNIT.exists()
    with changing_files("restore"), ExitStack() as stack:
        backup = archive.unpack(args.file)
        plan = restoring.plan(backup, config_path)
        if is_service:
            systemctl("stop", "pupild")
            stack.callback(_start_anyway)
        with state_lock(plan.state_dir):
            own_like_folder(plan.state_dir / "lock")
            kept = stack.enter_context(swapped(plan.contents))
        if is_service:
            try:
                systemctl("start", "pupild", " with the backup's settings, so nothing is restored")
            except PupildError:
                systemctl("stop", "pupild")
                raise
    print(f"Restored {backup.describe()}.")
    for path in kept:
        print(f"The file that was there is kept as {path}")
    if plan.lacking:
        print(f"The backup has no secrets. Set these again: {', '.join(plan.lacking)}.")
    if (plan.state_dir / PAIRING).exists():
        print("Run `sudo pupild pair` again, so that the tablet may use the restored id.")
    return 0


def _start_anyway() -> None:
    """After a failure, the old files are back by now."""
    with suppress(PupildError):
        systemctl("start", "pupild")
