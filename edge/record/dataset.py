"""A BIDS data set's folder, and the names in it."""

import contextlib
import json
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from edge.errors import ConfigError
from edge.record import sidecars
from edge.record.tables import Table


@dataclass(frozen=True)
class Dataset:
    folder: Path
    subject: str = "01"
    task: str = "gaze"
    size_px: tuple[int, int] | None = None
    """The screen's resolution, if it is known."""

    def __post_init__(self) -> None:
        if self.folder.is_file():
            raise ConfigError(f"{self.folder} is a file, and a data set is a folder")
        for name, label in (("subject", self.subject), ("task", self.task)):
            if not re.fullmatch("[A-Za-z0-9]{1,60}", label):
                raise ConfigError(
                    f"BIDS allows only the letters A to Z and digits in a {name}, not {label!r}"
                )

    def create(self) -> None:
        """Make what is not there yet."""
        self.folder.mkdir(parents=True, exist_ok=True)
        description = json.dumps(sidecars.DESCRIPTION, indent=2)
        for name, text in (("dataset_description.json", description), ("README", sidecars.README)):
            if not any(self.folder.glob(f"{name}*")):
                replace_text(self.folder / name, text)

    def claim_run(self) -> tuple[Path, Table]:
        """The start of the next run's file names, and its table of events, whose file holds the claim."""
        folder = self.folder / f"sub-{self.subject}" / "beh"
        folder.mkdir(parents=True, exist_ok=True)
        start = f"sub-{self.subject}_task-{self.task}_run-"
        taken = (re.match(rf"{start}(\d+)_", path.name, re.IGNORECASE) for path in folder.iterdir())
        numbers = count(1 + max((int(match[1]) for match in taken if match), default=0))
        while True:
            stem = folder / f"{start}{next(numbers):02}"
            with contextlib.suppress(FileExistsError):  # Another recorder was quicker.
                return stem, Table(Path(f"{stem}_events.tsv"))


def replace_text(path: Path, text: str) -> None:
    """Whole or not at all. BIDS tools pass over the hidden file that a kill may leave."""
    draft = path.with_name(f".{path.name}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
