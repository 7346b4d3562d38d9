"""What the hooks of Python's test runners share."""

from __future__ import annotations

import itertools
import json
import os
from pathlib import Path

HOOKS = Path(__file__).parent.parent


def selection() -> list[str]:
    """The files to run. With none, all are wanted."""
    only = HOOKS / "only"
    return only.read_text(encoding="utf-8").splitlines() if only.exists() else []


class Call:
    """The folder of one call of a runner."""

    def __init__(self, runner: str) -> None:
        for number in itertools.count(1):
            self.folder = HOOKS / "calls" / str(number)
            try:
                self.folder.mkdir()
                break
            except FileExistsError:
                continue
        (self.folder / "runner").write_text(runner, encoding="utf-8")
        (self.folder / "dir").write_text(os.getcwd(), encoding="utf-8")
        # Opened now, since tests may patch open().
        self.report = (self.folder / "report").open("w", buffering=1, encoding="utf-8")

    def record(self, file: str, titles: list[str], status: str, output: str) -> None:
        self.report.write(json.dumps({"file": file, "titles": titles, "status": status, "output": output}) + "\n")

    def end(self, exit_code: int) -> None:
        self.report.close()
        (self.folder / "exit").write_text(str(exit_code), encoding="utf-8")
