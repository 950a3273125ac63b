"""BIDS tables that grow as rows come, and are whole files after every write, even a failed one."""

import os
import struct
import zlib
from pathlib import Path

MISSING = "n/a"
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_LAST_BLOCK = b"\x03\0"
_MISREAD_STARTS = tuple("=+-@'")
_VISIBLE = {code: 0x2400 + code for code in range(32)} | dict.fromkeys((0x85, 0x2028, 0x2029), "␤")


def text_cell(text: str) -> str:
    """A cell that stays one cell, and that no reader takes for a formula or for a missing value."""
    text = text.translate(_VISIBLE)
    if text.lstrip().startswith(_MISREAD_STARTS) or text.strip() in (MISSING, ""):
        text = f"'{text}"
    # Some spreadsheets also part cells at commas and semicolons.
    return '"' + text.replace('"', '""') + '"' if set(text) & set('",;') else text


class Table:
    """A .tsv or .tsv.gz file. Raises FileExistsError rather than replace one.

    A gzip file ends in a checksum. Each write puts the new rows over that ending, with a new one after them.
    """

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb", buffering=0)
        self._deflate = zlib.compressobj(wbits=-zlib.MAX_WBITS) if path.suffix == ".gz" else None
        self._rows: list[str] = []
        self._ending, self._ending_at = b"", 0
        self._crc = self._size = 0

    def add(self, *cells: object) -> None:
        self._rows.append("\t".join(MISSING if cell is None else str(cell) for cell in cells) + "\n")

    def flush(self) -> None:
        """After an OSError, the file holds what it did before, and the table takes no more."""
        rows, self._rows = "".join(self._rows).encode(), []
        if self._file.closed or (self._ending_at and not rows):
            return
        ending = b""
        if self._deflate:
            self._crc, self._size = zlib.crc32(rows, self._crc), self._size + len(rows)
            ending = _LAST_BLOCK + struct.pack("<II", self._crc, self._size % 2**32)
            header = b"" if self._ending_at else _GZIP_HEADER
            rows = header + self._deflate.compress(rows) + self._deflate.flush(zlib.Z_SYNC_FLUSH)
        try:
            self._write_end(rows + ending)
        except OSError:
            with self._file:
                self._write_end(self._ending)
                self._file.truncate()
            raise
        self._ending, self._ending_at = ending, self._ending_at + len(rows)

    def close(self) -> None:
        self.flush()
        self._file.close()

    def _write_end(self, content: bytes) -> None:
        self._file.seek(self._ending_at)
        while content:
            content = content[self._file.write(content) :]
        os.fsync(self._file.fileno())
