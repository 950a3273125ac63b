"""The result of one check."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    verdict: Literal["ok", "skip", "warn", "FAIL"]
    subject: str
    detail: str
    remedy: str = ""

    def __str__(self) -> str:
        line = f"{self.verdict:4}  {self.subject:7} {self.detail}"
        return f"{line}\n{'':14}{self.remedy}" if self.remedy else line
