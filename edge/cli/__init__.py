"""The `pupild` command. Each subcommand is a module here, imported only when it is chosen."""

import argparse
import importlib
import os
import sys
from collections.abc import Mapping, Sequence

from edge import __version__
from edge.errors import PupildError

COMMANDS = {
    "run": "track pupils and publish them over MQTT",
    "detect": "find pupils in images, folders or videos, and print JSON Lines or CSV",
    "demo": "run the whole service with no camera and no broker to set up",
    "watch": "show every device on a broker, live",
    "doctor": "check the config, camera, models, broker, power and heat",
    "pair": "open the setup page and the broker to a tablet on the local network",
    "backup": "save the config, the id, the profiles and the zones in one file",
    "restore": "make this machine the device that a backup holds",
    "desktop": "use this computer by eye: an overlay with every click, and a zoom",
    "bridge": "pass a device on to other software, as a USB mouse, this mouse, Open Gaze or LSL",
    "record": "write a device's gaze and events as a BIDS eye-tracking data set, until Ctrl-C",
    "trace": "save the running daemon's last five minutes of samples and requests, with no images",
    "replay": "give a trace's events again, and why each near miss did not select",
}
_INTERRUPTED = 130


def dispatch(prog: str, package: str, commands: Mapping[str, str], argv: Sequence[str]) -> int:
    """Run the module of `package` that `argv` names, through its `add_arguments` and `run`."""
    # Read when NumPy loads. Its matrices here are tiny, and OpenBLAS's idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser(prog=prog)
    parser.add_argument("--version", action="version", version=f"pupild {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    try:
        for name, summary in commands.items():
            subparser = subparsers.add_parser(name, help=summary, description=summary)
            if name in argv[:1]:
                command = importlib.import_module(f"{package}.{name}")
                command.add_arguments(subparser)
        if not argv:
            parser.print_help()
            return 0
        args = parser.parse_args(argv)
        return int(command.run(args))
    except PupildError as error:
        print(f"{prog}: {error}", file=sys.stderr)
        return error.exit_code
    except ModuleNotFoundError as error:
        print(
            f"{prog}: this needs the Python module {error.name}, which is not installed here", file=sys.stderr
        )
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        drop_output()  # The reader has gone, as `head` does.
        return 1


def drop_output() -> None:
    """After a write that failed. Without this, Python's last flush would fail too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    status = dispatch("pupild", __name__, COMMANDS, argv)
    if not argv:
        _show_page()
    return status


def _show_page() -> None:
    """On an installed system, only root can read the token that the link holds."""
    from edge import config
    from edge.web.listener import page_url

    try:
        web = config.load().web
    except PupildError as error:
        print(f"\nThe setup page's link needs the config, and perhaps sudo: {error}")
    else:
        if web.enabled:
            print(f"\nSetup page: {page_url(web.host, web.port, web.token)}")
