"""The check that `import --store` keeps every row, value and link of a database."""

from __future__ import annotations

import hashlib
import os
import re
import sqlite3
import uuid
from contextlib import closing
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

from stores import StoredValue, read_tables
from tool import Failure, Tool, quoted, require, run


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def is_same(value: StoredValue, stored: StoredValue, type_name: str) -> bool:
    if value is None or stored is None:
        return value is stored
    if type_name == "Date":
        moment = datetime.fromisoformat(value.replace("Z", "+00:00"))
        seconds = moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() - 978_307_200
        error: float = abs(seconds - stored)
        return error < 1e-6
    if type_name == "Decimal":
        return Decimal(str(value)) == Decimal(stored)
    if type_name == "UUID":
        return (uuid.UUID(bytes=value) if isinstance(value, bytes) else uuid.UUID(value)) == uuid.UUID(stored)
    if type_name == "Bool" and isinstance(value, str):
        return value.lower().startswith("t") == bool(stored)
    return stored in (value, str(value), str(value).encode())


def is_named_after(entity: str, table: str) -> bool:
    """An entity has its table's name in the singular, and without punctuation."""
    name = entity.lower()
    return re.sub(r"[\W_]", "", table).lower() in (name, name + "s", name + "es", name[:-1] + "ies")


def copy_database(tool: Tool, source: Path, work: Path) -> list[str]:
    digest = hashlib.sha256(source.read_bytes()).digest()
    schema, store = work / "Model.schema.yaml", work / "store.sqlite"
    tool("import", source, "-o", schema, "--store", store)
    tool("check", schema)
    require(hashlib.sha256(source.read_bytes()).digest() == digest, "the source was changed")
    entities = {entity["name"]: entity for entity in tool.ir(schema)["entities"]}
    copies = read_tables(store)

    with closing(sqlite3.connect(source.resolve().as_uri() + "?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        rows, keys, references = {}, {}, {}
        for table in database.execute("PRAGMA main.table_list").fetchall():
            name = table["name"]
            if table["type"] == "table" and not name.startswith("sqlite_"):
                columns = database.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [name])
                keys[name] = [column["name"] for column in columns]
                order = ", ".join(map(quoted, keys[name])) if table["wr"] else "_rowid_"
                rows[name] = database.execute(f"SELECT * FROM {quoted(name)} ORDER BY {order}").fetchall()
                references[name] = database.execute("SELECT * FROM pragma_foreign_key_list(?)", [name]).fetchall()

    entity_names = {table: name for table in rows for name in entities if is_named_after(name, table)}

    def destinations(name: str, number: int) -> list[int | None]:
        """The store's key of the row that each row refers to. Objects arrive in the order of their rows."""
        parts = [part for part in references[name] if part["id"] == number]
        (parent,) = [table for table in rows if table.lower() == parts[0]["table"].lower()]
        columns = [part["to"] or keys[parent][part["seq"]] for part in parts]
        ids = {
            tuple(row[column] for column in columns): copy["_id"]
            for row, copy in zip(rows[parent], copies[entity_names[parent]])
        }
        held = [tuple(row[part["from"]] for part in parts) for row in rows[name]]
        return [None if None in values else ids.get(values) for values in held]

    values = links = 0
    for name, originals in rows.items():
        ends = [destinations(name, number) for number in sorted({part["id"] for part in references[name]})]
        entity = entity_names.get(name, "")
        if not entity:
            joins = [copy for table, copy in copies.items() if "." in table]
            found = [sorted((pair["source"], pair["target"]) for pair in join) for join in joins]
            require(sorted(zip(*ends)) in found or sorted(zip(*ends[::-1])) in found, f"the links of {name} differ")
            links += len(originals)
            continue
        require(len(copies[entity]) == len(originals), f"{name} has {len(copies[entity])} rows")
        sides = [side["name"] for side in entities[entity].get("relationships", []) if side["cardinality"] != "many"]
        for end in ends:
            require(end in [[copy[side] for copy in copies[entity]] for side in sides], f"a link of {name} differs")
            links += len(end) - end.count(None)
        attributes = {attribute["name"].lower(): attribute for attribute in entities[entity].get("attributes", [])}
        linking = {part["from"] for part in references[name]}
        for column in set(originals[0].keys()) - linking if originals else ():
            attribute = attributes.get(re.sub(r"[\W_]", "", column).lower())
            if not attribute:
                raise Failure(f"{name}.{column} has no attribute")
            for row, copy in zip(originals, copies[entity]):
                is_kept = is_same(row[column], copy[attribute["name"]], attribute["type"].rstrip("?"))
                require(is_kept, f"{name}.{column} differs in the object {copy['_id']}")
                values += 1
    lines = [f"{sum(map(len, rows.values()))} rows import; {values} values and {links} links are unchanged"]
    return lines + (copy_through_postgres(tool, store, work) if os.environ.get("SCHEMAGEN_POSTGRES") else [])


def copy_through_postgres(tool: Tool, store: Path, work: Path) -> list[str]:
    back, server = work / "back.sqlite", "env:SCHEMAGEN_POSTGRES"
    for ends in ((store, server), (server, back)):
        run(tool.products / "schemagen-postgres", "copy", *ends, "--namespace", work.name)
    before, after = read_tables(store), read_tables(back)
    require(before.keys() == after.keys(), "other tables came back from PostgreSQL")
    # A copy also writes the counters that a new store leaves out.
    record = after.pop("_schemagen")
    require(all(row in record for row in before.pop("_schemagen")), "the store's record came back changed")
    for table, rows in before.items():
        # As text, an integer differs from the same number as a real.
        require(repr(rows) == repr(after[table]), f"{table} came back changed")
    count = sum(len(rows) for table, rows in before.items() if not table.startswith("sqlite_"))
    return [f"{count} rows go to PostgreSQL and back, with every value and id equal"]
