"""Replacing several files so that all change or none do."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from edge.storage.files import sync_folder
from edge.web.pairing import write_private


@contextmanager
def swapped(contents: Mapping[Path, bytes | None]) -> Iterator[list[Path]]:
    """None removes a file. Gives the names under which the old ones are kept, such as `state.json.~1~`.

    If anything fails, in here or in the caller's block, every file is put back.
    """
    kept = []
    with ExitStack() as undo:
        for path, data in contents.items():
            if data == (path.read_bytes() if path.exists() else None):
                continue
            if not path.parent.exists():
                path.parent.mkdir(0o700)
                undo.callback(path.parent.rmdir)
                own_like_folder(path.parent)
            status = (path if path.exists() else path.parent).stat()
            mode = status.st_mode & 0o777 if path.exists() else 0o600
            if path.exists():
                names = (path.with_name(f"{path.name}.~{number}~") for number in count(1))
                kept.append(aside := next(name for name in names if not os.path.lexists(name)))
                os.link(path, aside, follow_symlinks=False)  # So there is no moment without the file.
                undo.callback(aside.unlink, missing_ok=True)
                undo.callback(aside.replace, path)
            else:
                undo.callback(path.unlink, missing_ok=True)
            if data is None:
                path.unlink()
            else:
                write_private(
                    path, data, (status.st_uid, status.st_gid) if os.geteuid() == 0 else (-1, -1), mode
                )
            sync_folder(path.parent)
        yield kept
        undo.pop_all()


def own_like_folder(path: Path) -> None:
    """What root makes in the state directory must be the daemon's."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)
