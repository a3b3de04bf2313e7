"""Compiling the code for an imported schema with warnings as errors, and running it on a store."""

from __future__ import annotations

import json
from pathlib import Path

from tool import JSONObject, Tool, Word, require, run

HERE = Path(__file__).parent

# The revenue of each country, and the best-selling genres, in cents.
CHINOOK_REPORTS = """
    SELECT BillingCountry, count(*), CAST(round(sum(Total) * 100) AS INTEGER)
    FROM Invoice GROUP BY 1 ORDER BY 3 DESC, 1;
    SELECT Genre.Name, sum(Quantity), CAST(round(sum(InvoiceLine.UnitPrice * Quantity) * 100) AS INTEGER)
    FROM InvoiceLine JOIN Track USING (TrackId) LEFT JOIN Genre USING (GenreId) GROUP BY 1 ORDER BY 2 DESC, 1;
"""


def run_generated_code(tool: Tool, source: Path, work: Path) -> list[str]:
    schema, store = work / "Model.schema.yaml", work / "store.sqlite"
    copying: list[Word] = [] if source.is_dir() else ["--store", store]
    tool("import", source, "-o", schema, "--name", "Imported", *copying)
    tool("generate", schema, "-o", work)
    entities = {entity["name"]: entity for entity in tool.ir(schema)["entities"]}
    (work / "Entities.swift").write_text(Entities(entities).source(), encoding="utf-8")
    is_chinook = {"Invoice", "Artist", "Playlist", "Track"} <= entities.keys() and not source.is_dir()
    main = "Chinook.swift" if is_chinook else "RoundTrip.swift" if source.is_dir() else "ReadAll.swift"
    objects = [
        outputs["object"]
        for module in ("RuntimeSupport", "SchemaStore", "SchemaSQL", "SchemaIR")
        for file, outputs in json.loads((tool.products / f"{module}.build/output-file-map.json").read_text()).items()
        if file
    ]
    run(
        "swiftc", "-swift-version", "6", "-warnings-as-errors", "-whole-module-optimization", "-Onone",
        "-parse-as-library", "-module-name", "Corpus", "-I", tool.products / "Modules",
        "-I", tool.root / "Sources/SchemagenCSQLite", "-module-cache-path", tool.products / "ModuleCache",
        "-lsqlite3", "-o", work / "program",
        *work.glob("*.swift"), HERE / "Swift/Reading.swift", HERE / "Swift" / main, *objects,
    )  # fmt: skip
    summary, *groups = run(work / "program", store).stdout.splitlines()
    notes = ["the code compiles without warnings; " + summary]
    if is_chinook:
        expected = run("sqlite3", "-readonly", "-list", "-noheader", source, CHINOOK_REPORTS).stdout.splitlines()
        require(bool(expected) and groups == expected, f"the reports are {groups}, and the shell's are {expected}")
        notes.append(f"{len(groups)} groups by country and genre equal the sqlite3 shell's, to the cent")
    return notes


def swift_name(declaration: JSONObject) -> str:
    return str(declaration.get("swiftName", declaration["name"]))


class Entities:
    """Writes Swift that makes an object of each entity, links them all, and lists each one's properties."""

    def __init__(self, entities: dict[str, JSONObject]) -> None:
        self.entities = entities
        self.concrete = [name for name, entity in entities.items() if not entity.get("abstract")]

    def lineage(self, name: str) -> list[str]:
        parent = self.entities[name].get("inherits")
        return (self.lineage(parent) if parent else []) + [name]

    def members(self, name: str, kind: str) -> list[JSONObject]:
        declared = [member for owner in self.lineage(name) for member in self.entities[owner].get(kind, [])]
        return [member for member in declared if not member.get("transient")]

    def maker(self, name: str) -> str | None:
        """A call that makes an object of the entity or of a descendant, or None if neither can have any."""
        return next(
            (f"make{number}()" for number, kind in enumerate(self.concrete) if name in self.lineage(kind)), None
        )

    def source(self) -> str:
        lines, linking, listing = ["import Foundation", "import RuntimeSupport"], [], []
        for number, name in enumerate(self.concrete):
            model = f"Corpus.`{swift_name(self.entities[name])}`"
            attributes, sides = self.members(name, "attributes"), self.members(name, "relationships")
            arguments = [(one, self.value(one)) for one in attributes]
            arguments += [(side, self.maker(side["destination"])) for side in sides if side["cardinality"] == "one"]
            call = ", ".join(f"{swift_name(one)}: {value}" for one, value in arguments if value)
            lines.append(f"@MainActor func make{number}() -> {model} {{ {model}({call}) }}")
            linking.append(f"{{ $0.insert(make{number}()) }}")
            for side in sides:
                member = self.maker(side["destination"])
                if member and self.is_free(side):
                    linking.append(self.link(number, side, member))
            shown = [f"show(model.`{swift_name(one)}`)" for one in attributes]
            shown += [f"ids(model.`{swift_name(side)}`)" for side in sides]
            listing.append(f"Listing({model}.self) {{ model in [{', '.join(shown)}] }}")
        lines.append("@MainActor let insertions: [@MainActor (ModelContext) -> Void] = [" + ",\n".join(linking) + "]")
        lines.append("@MainActor let listings: [Listing] = [" + ",\n".join(listing) + "]")
        return "\n".join(lines) + "\n"

    def is_free(self, side: JSONObject) -> bool:
        """Whether a relationship is left to link: a required to-one is linked, with its inverse, by the initializer."""
        inverses = [
            one for one in self.members(side["destination"], "relationships") if one["name"] == side.get("inverse")
        ]
        return all(one["cardinality"] != "one" for one in [side] + inverses)

    def link(self, number: int, side: JSONObject, member: str) -> str:
        change = f" = {member}"
        if side["cardinality"] == "many":
            change = f".append(contentsOf: [{', '.join([member] * min(2, side.get('maxCount', 2)))}])"
        return f"{{ let model = make{number}(); $0.insert(model); model.`{swift_name(side)}`{change} }}"

    @staticmethod
    def value(attribute: JSONObject) -> str | None:
        """An expression that gives another value each time, or None to leave the attribute to its default."""
        name = attribute["type"].rstrip("?")
        is_omissible = "default" in attribute or attribute["type"].endswith("?")
        if is_omissible and attribute.keys() & {"min", "max", "minLength", "maxLength"}:
            return None
        bound = attribute.get("min", attribute.get("max"))
        if bound is not None:
            return f"Date(timeIntervalSinceReferenceDate: {bound})" if name == "Date" else str(bound)
        if name == "String" and attribute.keys() & {"minLength", "maxLength"}:
            return f"fresh(length: {attribute.get('minLength', 0)}...{attribute.get('maxLength', 1 << 30)})"
        return "fresh()"
