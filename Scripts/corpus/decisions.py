"""What an author would write into a migration file, once the refusal has been found to be true."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

from models import Model, is_set
from stores import Objects, StoredValue, foreign_keys, kind_of, successors
from tool import Failure, quoted

BLANKS = {
    "String": "''",
    "Binary": "x''",
    "Transformable": "x''",
    "URI": "'https://example.com'",
    "UUID": "schemagen_uuid()",
}


def losses(old: Model, new: Model) -> bool:
    """Whether the XML drops an entity, a property or an order, or changes a type or a destination."""
    fates = successors(old, new)

    def is_lossy(one: Element, two: Element | None) -> bool:
        if two is None or kind_of(one) != kind_of(two):
            return True
        is_unordered = is_set(one, "toMany") and is_set(one, "ordered") and not is_set(two, "ordered")
        target = one.get("destinationEntity")
        return is_unordered or bool(target and fates[target][0] != two.get("destinationEntity"))

    return len(fates) < len(old.entities) or any(is_lossy(*pair) for _, pairs in fates.values() for pair in pairs)


class Decisions:
    def __init__(self, store: Path, objects: Objects, old: Model, new: Model) -> None:
        self.store, self.objects, self.old, self.new = store, objects, old, new
        self.fates = successors(old, new)
        self.values: dict[str, str] = {}
        self.repairs: list[str] = []
        self.mended: set[str] = set()
        # The values that a decision replaces, as (key, property), and the objects that one deletes, as (key, None).
        self.touched: set[tuple[int, str | None]] = set()

    def covers(self, key: int, name: str | None) -> bool:
        return (key, name) in self.touched

    def written_into(self, draft: str) -> str:
        """Accepts each loss, keeps what a removed entity owns, and assumes each condition that no SQL decides."""
        head, mark, cascades = draft.partition("\ncascade:")
        text = re.sub(r"^  \S.*: TODO.*\n", "", head, flags=re.MULTILINE) + mark + cascades.replace(": TODO", ": keep")
        for change in re.findall(r'^  - "?TODO ([^\s"]+)', text, flags=re.MULTILINE):
            if change not in self.mended and not (change.split(":")[1] in self.values and "-removed:" not in change):
                text = text.replace(f"TODO {change}", change)
        for key, lines in (
            ("set", [f"{path}: {json.dumps(sql)}" for path, sql in self.values.items()]),
            ("repair", [f"- {json.dumps(sql)}" for sql in self.repairs]),
        ):
            body = "".join(f"  {line}\n" for line in lines)
            if heading := re.search(rf"^{key}:.*\n", text, re.MULTILINE):
                text = text[: heading.end()] + body + text[heading.end() :]
        return text

    def answer(self, draft: str) -> None:
        """Gives a value to each property that the draft leaves open."""
        for path in re.findall(r"^  (\S+): TODO", draft.partition("\ncascade:")[0], re.MULTILINE):
            self.fill(path)

    def follow(self, path: str) -> tuple[Element | None, Element, list[int]]:
        """A new property, what it was, and the old objects that will have it."""
        entity, name = path.split(".")
        (two,) = [tag for tag in self.new.stored(entity) if tag.get("name") == name]
        heirs = {old: pairs for old, (now, pairs) in self.fates.items() if entity in self.new.lineage(now)}
        one = next((one for pairs in heirs.values() for one, later in pairs if later is two), None)
        return one, two, [key for key, (kind, _) in self.objects.items() if kind in heirs]

    def fill(self, path: str) -> None:
        one, two, keys = self.follow(path)
        if two.tag == "relationship":
            self.values[path] = "NULL" if one is None else quoted(one.attrib["name"])
            if not is_set(two, "optional"):
                self.delete([key for key in keys if one is None or not self.objects[key][1][one.attrib["name"]]])
            return
        is_array = two.get("customClassName", "").startswith("[")
        blank = "'[]'" if is_array else BLANKS.get(two.get("attributeType", ""), "0")
        if one is not None and kind_of(one) == kind_of(two):
            self.values[path] = f"coalesce({quoted(one.attrib['name'])}, {blank})"
        elif (
            one is not None
            and one.attrib["attributeType"].startswith("Integer")
            and two.get("attributeType") == "String"
        ):
            text = f"CAST({quoted(one.attrib['name'])} AS TEXT)"
            self.values[path] = text if is_set(two, "optional") else f"coalesce({text}, {blank})"
        else:
            self.values[path] = blank
            self.touched |= {(key, two.get("name")) for key in keys if one is not None}

    def mend(self, ids: Iterable[str], named: Collection[int], message: str) -> None:
        """Confirms that the rows that a refusal names break the change, and decides what becomes of all such rows."""
        for change in [change for change in ids if change not in self.mended]:
            kind, subject = change.split(":")
            offenders = self.offenders(kind, subject)
            if offenders and set(named) <= set(offenders):
                self.mended.add(change)
                is_value = kind != "unique-added" and self.follow(subject)[1].tag == "attribute"
                return self.fill(subject) if is_value else self.delete(offenders)
        raise Failure(f"the rows do not bear out this refusal: {message}")

    def offenders(self, kind: str, subject: str) -> list[int]:
        if kind == "unique-added":
            entity, names = subject[:-1].split("(")
            followed = [self.follow(f"{entity}.{name}") for name in names.split("+")]
            held = {
                key: [
                    two.get("defaultValueString") if one is None else self.value(key, one) for one, two, _ in followed
                ]
                for key in followed[0][2]
            }
            counts = Counter(map(repr, held.values()))
            return [key for key, row in held.items() if counts[repr(row)] > 1 and None not in row and [] not in row]
        one, two, keys = self.follow(subject)

        def offends(value: StoredValue) -> bool:
            if one is None or value in (None, []):
                return not is_set(two, "optional") and not is_set(two, "toMany")
            if two.tag == "relationship":
                return len(value) > 1 and not is_set(two, "toMany")
            bits = re.fullmatch(r"Integer (\d+)", two.attrib["attributeType"])
            if bits and isinstance(value, int):
                return not -(2 ** (int(bits[1]) - 1)) <= value < 2 ** (int(bits[1]) - 1)
            return kind_of(one) != kind_of(two)

        return [key for key in keys if offends(None if one is None else self.value(key, one))]

    def value(self, key: int, tag: Element) -> StoredValue:
        return self.objects[key][1].get(tag.attrib["name"])

    def delete(self, keys: Iterable[int]) -> None:
        """Deletes objects, with those that require them, and clears the links that lead to any of them."""
        doomed, count = set(keys), 0
        sides = {
            name: [tag for tag in self.old.stored(name) if tag.tag == "relationship"] for name in self.old.entities
        }
        while count < len(doomed):
            count = len(doomed)
            for key, (entity, values) in self.objects.items():
                required = [tag for tag in sides[entity] if not is_set(tag, "optional") and not is_set(tag, "toMany")]
                if any(doomed.intersection(values[tag.attrib["name"]]) for tag in required):
                    doomed.add(key)
        self.touched |= {(key, None) for key in doomed}
        among = f"IN ({', '.join(map(str, sorted(doomed)))})"
        roots = {self.old.lineage(self.objects[key][0])[-1] for key in doomed}
        self.repairs += [f"DELETE FROM {quoted(root)} WHERE _id {among}" for root in sorted(roots)]
        for table, column, parent in foreign_keys(self.store):
            action = (
                f"DELETE FROM {quoted(table)}"
                if "." in table
                else f"UPDATE {quoted(table)} SET {quoted(column)} = NULL"
            )
            if parent in roots:
                self.repairs.append(f"{action} WHERE {quoted(column)} {among}")
