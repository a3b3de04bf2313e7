"""Writes the table by which text is composed and folded, from the Unicode Character Database.

usage: python3 Scripts/unicode/table.py [--check] [FOLDER]

FOLDER holds the database. It defaults to where Debian's unicode-data package puts it.
"""

from __future__ import annotations

import argparse
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

# Stores hold keys that were made by this version, so the table must stay as it is. See docs/reference/text.md.
VERSION = "15.0.0"
OUTPUT = Path(__file__).parents[2] / "Sources/SchemaSQL/Text/UnicodeTable+Data.swift"

# The marks of Latin, Greek and Cyrillic, and the optional vowels of Hebrew and Arabic. Those of other scripts make other
# letters. So do the slash of U+2260, which is not equal to "=", and the iota of U+0345.
ACCENT_RANGES = [
    (0x0300, 0x0337), (0x0339, 0x0344), (0x0346, 0x036F), (0x0591, 0x05C7), (0x0610, 0x061A), (0x064B, 0x065F),
    (0x0670, 0x0670), (0x1AB0, 0x1AFF), (0x1DC0, 0x1DFF), (0xFE20, 0xFE2F),
]  # fmt: skip
# Letters such as "ø" and "œ" have no decomposition, and are typed without their stroke or as two letters.
PLAIN_LETTERS = re.compile(r"LATIN (SMALL|CAPITAL) (?:LETTER|LIGATURE) (?:([A-Z]) WITH STROKE|(AE|OE))")
# Turkish writes "ı" as "I" in capitals, so the two must be equal where case is ignored.
DOTLESS_I = 0x0131

Row = list[int]


def records(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if content := line.partition("#")[0].strip():
            yield [field.strip() for field in content.split(";")]


def scalars(text: str) -> Row:
    return [int(word, 16) for word in text.split()]


def composition_exclusions(folder: Path) -> set[int]:
    excluded: set[int] = set()
    for fields in records(folder / "DerivedNormalizationProps.txt"):
        if fields[1] == "Full_Composition_Exclusion":
            ends = scalars(fields[0].replace("..", " "))
            excluded.update(range(ends[0], ends[-1] + 1))
    return excluded


def tables(folder: Path) -> dict[str, list[Row]]:
    excluded = composition_exclusions(folder)
    classes: list[Row] = []
    decompositions: list[Row] = []
    accents: list[Row] = []
    for code, name, category, combining_class, _, mapping, *_ in records(folder / "UnicodeData.txt"):
        scalar = int(code, 16)
        if combining_class != "0":
            classes.append([scalar, int(combining_class)])
        if mapping and not mapping.startswith("<"):
            decompositions.append([scalar, *(scalars(mapping) + [0])[:2], int(scalar not in excluded)])
        elif category == "Mn" and any(low <= scalar <= high for low, high in ACCENT_RANGES):
            accents.append([scalar])
        elif match := PLAIN_LETTERS.fullmatch(name):
            letters = match[2] or match[3]
            accents.append([scalar, *map(ord, letters.lower() if match[1] == "SMALL" else letters)])
    composites = {row[0] for row in decompositions}
    folds = [[DOTLESS_I, ord("i")]] + [
        scalars(f"{code} {mapping}")
        for code, status, mapping, _ in records(folder / "CaseFolding.txt")
        if status in ("C", "F") and int(code, 16) not in composites
    ]
    return {"classRows": classes, "decompositionRows": decompositions, "accentRows": accents, "caseRows": sorted(folds)}


def base36(number: int) -> str:
    digit = "0123456789abcdefghijklmnopqrstuvwxyz"[abs(number) % 36]
    return "-" * (number < 0) + (base36(abs(number) // 36) if abs(number) >= 36 else "") + digit


def encoded(rows: list[Row]) -> str:
    words, previous = [], [0] * 4
    for row in rows:
        padded = (row + [0] * 3)[:4]
        words.append(",".join(base36(now - then) if now != then else "" for now, then in zip(padded, previous)))
        previous = padded
    return " ".join(word.rstrip(",") for word in words)


def source(folder: Path) -> str:
    if f"CaseFolding-{VERSION}.txt" not in (folder / "CaseFolding.txt").read_text(encoding="utf-8"):
        sys.exit(f"{folder} does not hold Unicode {VERSION}")
    lines = [
        f"// Written by Scripts/unicode/table.py from the Unicode Character Database {VERSION}, which it has modified.",
        "// Copyright © 1991-2022 Unicode, Inc. All rights reserved. LICENSE-UNICODE has the permission notice.",
        "extension UnicodeTable {",
    ]
    for name, rows in tables(folder).items():
        lines.append(f'    static let {name}: String = """')
        lines += textwrap.wrap(
            encoded(rows), 120, initial_indent=" " * 8, subsequent_indent=" " * 8, break_on_hyphens=False
        )
        lines.append('        """')
    return "\n".join([*lines, "}", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the table differs, and write nothing")
    parser.add_argument("folder", nargs="?", type=Path, default=Path("/usr/share/unicode"))
    arguments = parser.parse_args()
    text = source(arguments.folder)
    if not arguments.check:
        OUTPUT.write_text(text, encoding="utf-8")
    elif OUTPUT.read_text(encoding="utf-8") != text:
        sys.exit(f"{OUTPUT} is not what Unicode {VERSION} gives")


if __name__ == "__main__":
    main()
