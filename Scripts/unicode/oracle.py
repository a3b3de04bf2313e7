"""Writes what Python's own Unicode data gives for every scalar, for TextFoldingTests to compare with the table.

Six texts are written, with the byte FF between them: the sample, its decomposition, and its keys when nothing, case,
accents and both are ignored. Each has a line for each scalar.

Python 3.12 has the table's own version of Unicode. With any other, only the scalars of Unicode 3.2 are compared, which
is the one earlier version that Python keeps.
"""

from __future__ import annotations

import sys
import unicodedata

from table import ACCENT_RANGES, PLAIN_LETTERS, VERSION


def without_accent(character: str) -> str:
    if unicodedata.category(character) == "Mn" and any(low <= ord(character) <= high for low, high in ACCENT_RANGES):
        return ""
    if match := PLAIN_LETTERS.fullmatch(unicodedata.name(character, "")):
        letters: str = match[2] or match[3]
        return letters.lower() if match[1] == "SMALL" else letters
    return character


def line(character: str) -> str:
    """A mark stands between the marks of the highest and the lowest class too, and before one that can join a letter."""
    if unicodedata.unidata_version != VERSION and unicodedata.ucd_3_2_0.category(character) == "Cn":
        return "?"
    if unicodedata.category(character).startswith("M"):
        return f"{character} a\u0345{character}\u0334 a\u0315\u0323{character}\u0301 a\u05b0{character}\u093c"
    return character


def main() -> None:
    sample = "\n".join(line(chr(code)) for code in range(0x110000) if not 0xD800 <= code < 0xE000)
    parts = unicodedata.normalize("NFD", sample)
    plain = unicodedata.normalize("NFD", "".join(map(without_accent, parts)))
    keys = [parts, parts.casefold().replace("ı", "i"), plain, plain.casefold().replace("ı", "i")]
    texts = [sample, parts] + [unicodedata.normalize("NFC", key) for key in keys]
    sys.stdout.buffer.write(b"\xff".join(text.encode() for text in texts))


if __name__ == "__main__":
    main()
