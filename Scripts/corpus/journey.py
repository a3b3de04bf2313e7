"""One store's way through every version of a model."""

from __future__ import annotations

import json
import re
import shutil
from collections import Counter
from pathlib import Path

from decisions import Decisions, losses
from models import Model
from stores import compare, merge, read_objects
from tool import Failure, Tool, require, run

RISKS = ["safe", "conditional", "destructive"]


def travel(tool: Tool, versions: list[Path], schemas: list[Path], work: Path, *, asks_gate: bool) -> list[str]:
    current, store = work / "current" / "Model.schema.yaml", work / "store.sqlite"
    current.parent.mkdir()
    tool("sample", schemas[0], "-o", store, "--rows", 8)
    run("git", "init", "--quiet", current.parent)
    shutil.copy(schemas[0], current)
    asked: Counter[str] = Counter()
    steps: Counter[str] = Counter()
    refused: Counter[str] = Counter()
    compared, decided = 0, 0
    old = Model(versions[0])
    for number in range(1, len(versions)):
        new = Model(versions[number])
        try:
            commit(current.parent)
            shutil.copy(schemas[number], current)
            rules = findings(tool, current) if asks_gate else []
            diff = tool("diff", schemas[number - 1], schemas[number], "--format", "json")
            changes = json.loads(diff.stdout)["changes"]
            risk = max((change["risk"] for change in changes), key=RISKS.index, default="safe")
            before = read_objects(store, old)
            decisions = Decisions(store, before, old, new)
            was_refused = take_step(tool, store, current, f"v{number + 1}", decisions, is_asked=bool(rules))
            require(not (asks_gate and was_refused and not rules), "the gate passed a step that refuses the store")
            require(not rules or not findings(tool, current), "the gate is not satisfied by the decisions")
            require(not (was_refused and risk == "safe"), "a safe step was refused")
            require(was_refused or risk != "destructive", "a destructive step was applied with no decision")
            require(risk != "destructive" or losses(old, new), "it is called destructive, but the XML loses nothing")
            compared += compare(before, read_objects(store, new), old, new, decisions.covers)
            if any(change["kind"].endswith("-added") for change in changes):
                top_up(tool, schemas[number], store, seed=number * 100)
        except Failure as failure:
            raise Failure(f"on the step to {versions[number].name}: {failure}") from None
        asked.update(rules[:1])
        steps[risk] += 1
        decided += len(decisions.touched)
        refused[risk] += was_refused
        old = new
    summary = (
        f"{len(versions) - 1} steps: {steps['safe']} safe, {steps['conditional']} conditional "
        f"({refused['conditional']} refused at first), {steps['destructive']} destructive; "
        f"{compared} surviving values unchanged, {decided} replaced or deleted by a decision; "
        f"{len(read_objects(store, old))} objects at the end"
    )
    reasons = ", ".join(f"{asked[rule]} {rule}" for rule in sorted(asked))
    return [summary] + ([f"the gate asks for a migration at {sum(asked.values())} steps ({reasons})"] * asks_gate)


def commit(folder: Path) -> None:
    git = ["git", "-C", str(folder), "-c", "user.name=Corpus", "-c", "user.email=corpus@example.com"]
    run(*git, "add", "--all")
    run(*git, "commit", "--quiet", "--allow-empty", "--no-verify", "--no-gpg-sign", "--message=Release")


def findings(tool: Tool, schema: Path) -> list[str]:
    """The rules by which the gate stops the step from the last commit, with a loss first."""
    result = tool("check", schema, "--against", f"git:HEAD:{schema}", "--format", "json", statuses=(0, 1))
    rules = {found["rule"] for found in json.loads(result.stdout)["diagnostics"] if found["severity"] == "error"}
    return sorted(rules, key=lambda rule: (rule != "destructive-change", rule))


def take_step(tool: Tool, store: Path, schema: Path, name: str, decisions: Decisions, *, is_asked: bool) -> bool:
    """Migrates the store, recording a migration if it is refused or the gate has asked, and says whether it was refused."""
    untouched = store.read_bytes()
    trial = ["--dry-run"] if is_asked else []
    was_refused = tool("migrate", store, "--schema", schema, *trial, statuses=(0, 1)).returncode == 1
    if not was_refused and not is_asked:
        return False
    tool("migration", "add", name, "--schema", schema)
    (file,) = schema.parent.rglob(f"*-{name}.migration.yaml")
    draft = file.read_text(encoding="utf-8")
    decisions.answer(draft)
    while True:
        require(store.read_bytes() == untouched, "a refusal changed the store")
        file.write_text(decisions.written_into(draft), encoding="utf-8")
        result = tool("migrate", store, "--schema", schema, statuses=(0, 1))
        if result.returncode == 0:
            return was_refused
        refusal = re.search(r"with _id ([\d, ]*\d).*?\[(.*?)\]", result.stderr)
        if not refusal:
            raise Failure(f"an unexpected refusal: {result.stderr}")
        decisions.mend(refusal[2].split(", "), [int(key) for key in refusal[1].split(",")], result.stderr)


def top_up(tool: Tool, schema: Path, store: Path, seed: int) -> None:
    """Gives new entities and properties rows and values too, so that later steps have something of theirs to lose."""
    sample = store.with_name("sample.sqlite")
    for attempt in range(20):
        sample.unlink(missing_ok=True)
        # A second row holds the same edge values whatever the seed, and a unique attribute can take those only once.
        tool("sample", schema, "-o", sample, "--rows", 1 if attempt else 2, "--seed", seed + attempt)
        if merge(sample, store):
            return
    raise Failure("no sample fits beside the store's rows")
