"""Running programs, and failing."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

JSONObject = dict[str, Any]
# One word of a command line.
Word = Union[str, int, Path]


class Failure(Exception):
    pass


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Failure(message)


def run(*words: Word, statuses: Container[int] = (0,)) -> subprocess.CompletedProcess[str]:
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    output = "\n".join(line[:300] for line in (result.stdout + result.stderr).splitlines()[:12])
    require(result.returncode in statuses, f"{' '.join(command[:6])} gave status {result.returncode}:\n{output}")
    return result


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@dataclass
class Tool:
    root: Path
    products: Path
    executable: Path

    def __call__(self, *words: Word, statuses: Container[int] = (0,)) -> subprocess.CompletedProcess[str]:
        return run(self.executable, *words, statuses=statuses)

    def ir(self, schema: Path) -> JSONObject:
        """The compiled schema. Like `check`, this fails on any error."""
        compiled: JSONObject = json.loads(self("ir", schema).stdout)
        return compiled
