"""Running programs, and failing."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path


class Failure(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Failure(message)


def run(*words, statuses=(0,)):
    words = [str(word) for word in words]
    result = subprocess.run(words, capture_output=True, encoding="utf-8")
    output = "\n".join(line[:300] for line in (result.stdout + result.stderr).splitlines()[:12])
    require(result.returncode in statuses, f"{' '.join(words[:6])} gave status {result.returncode}:\n{output}")
    return result


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@dataclass
class Tool:
    root: Path
    products: Path

    def __call__(self, *words, statuses=(0,)):
        return run(self.products / "schemagen", *words, statuses=statuses)

    def ir(self, schema):
        """The compiled schema. Like `check`, this fails on any error."""
        return json.loads(self("ir", schema).stdout)
