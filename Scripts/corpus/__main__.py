"""Proves the tool on real Core Data models and stores, and on SQLite databases.

Every model version is imported and checked, a store of sample rows is migrated through each history, each database is
copied and compared, and the generated code is compiled and run. The comparisons read the XML and the SQLite files
themselves, and share no code with the tool.
"""

from __future__ import annotations

import sys

sys.dont_write_bytecode = True

import argparse
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from apple_stores import copy_apple_store
from databases import copy_database, is_database
from journey import travel
from models import import_versions, versions_of
from programs import run_generated_code
from tool import Failure, Tool, run


def prove_model(tool: Tool, bundle: Path, work: Path, *, asks_gate: bool) -> list[str]:
    schemas, line = import_versions(tool, bundle, work)
    return [line] + (travel(tool, versions_of(bundle), schemas, work, asks_gate=asks_gate) if len(schemas) > 1 else [])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 Scripts/corpus", description=__doc__)
    parser.add_argument("folder", type=Path, help="searched for .xcdatamodeld folders and SQLite files")
    parser.add_argument("--apple-stores", type=Path, help="searched for Core Data and SwiftData stores to import")
    parser.add_argument("--products", type=Path, help="a build's products (default: a debug build of this checkout)")
    parser.add_argument("--tool", type=Path, help="a tool to use in place of that build's, such as a release build")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the schemas, migrations and stores")
    parser.add_argument("--gate", action="store_true", help="also run 'check --against' at each step of each history")
    arguments = parser.parse_args()
    bundles = sorted(arguments.folder.rglob("*.xcdatamodeld"), key=lambda bundle: (-len(versions_of(bundle)), bundle))
    databases = sorted(filter(is_database, arguments.folder.rglob("*")))
    apple_stores = sorted(filter(is_database, arguments.apple_stores.rglob("*"))) if arguments.apple_stores else []
    if not bundles and not databases:
        parser.error(f"{arguments.folder} holds no model and no database")

    root = Path(__file__).resolve().parents[2]
    products = arguments.products
    if not products:
        for part in (["--product", "schemagen"], ["--product", "schemagen-postgres"], ["--target", "RuntimeSupport"]):
            run(root / "Scripts" / "swiftpm.sh", "build", "--package-path", root, *part)
        products = root / ".build" / "debug"
    tool = Tool(root, products.resolve(), (arguments.tool or products / "schemagen").resolve())

    failures = 0
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(os.cpu_count()) as pool:
        work = (arguments.keep or Path(scratch)).resolve()
        prove: Callable[[Tool, Path, Path], list[str]] = partial(prove_model, asks_gate=arguments.gate)
        tasks = [(source, prove) for source in bundles] + [(source, copy_database) for source in databases]
        tasks += [(source, run_generated_code) for source in bundles + databases]
        tasks += [(source, copy_apple_store) for source in apple_stores]
        jobs = []
        for number, (source, task) in enumerate(tasks):
            folder = work / f"{number}-{source.stem}"
            folder.mkdir(parents=True)
            jobs.append(
                (
                    source.relative_to(arguments.apple_stores if source in apple_stores else arguments.folder),
                    pool.submit(task, tool, source, folder),
                )
            )
        for name, job in jobs:
            try:
                lines = job.result()
            except Failure as failure:
                failures += 1
                lines = [f"FAILED: {failure}"]
            print("\n".join(f"{name}: {line}" for line in lines), flush=True)
    count = sum(len(versions_of(bundle)) for bundle in bundles)
    print(f"Model versions: {count}. Databases: {len(databases) + len(apple_stores)}. Failures: {failures}.")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(str(failure))
