"""`pupild backup`: the config, the id, the profiles and the zones in one file."""

import argparse
import os
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

from edge import config
from edge.backup import archive
from edge.cli import settings
from edge.cli.installed import changing_files
from edge.errors import ConfigError
from edge.storage.files import sync_folder
from edge.web.pairing import write_private


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="such as bedside.zip")
    parser.add_argument("--secrets", action="store_true", help="include the passwords and the page's token")
    settings.add_flags(parser)


def run(args: argparse.Namespace) -> int:
    with changing_files("backup"):
        if not args.file.parent.is_dir():
            raise ConfigError(f"{args.file.parent}: no such folder")
        if args.file.exists() and not (args.file.is_file() and zipfile.is_zipfile(args.file)):
            raise ConfigError(f"{args.file} is there already, and is no backup; choose another name")
        backup, problems = archive.gather(
            settings.load(args), config.file_path(args.config), secrets=args.secrets
        )
        write_private(args.file, archive.pack(backup))
        sync_folder(args.file.parent)
        if "SUDO_UID" in os.environ:
            with suppress(OSError):  # A USB stick has no owners.
                os.chown(args.file, int(os.environ["SUDO_UID"]), -1, follow_symlinks=False)
    print(f"Saved {backup.describe()} in {args.file}.")
    if left_out := backup.manifest.left_out:
        print(f"Left out the secrets in {', '.join(left_out)}. --secrets includes them.")
    for problem in problems:
        print(f"pupild: {problem}", file=sys.stderr)
    return int(bool(problems))
