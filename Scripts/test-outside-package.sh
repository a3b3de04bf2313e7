#!/usr/bin/env bash
# Uses this package as a stranger would: from a package elsewhere that depends on it by a git URL.
# It takes the files of the working tree, committed or not.
#
# usage: Scripts/test-outside-package.sh [--debug-only | --keep-tool FILE]
#
# --debug-only leaves out the slow release build. --keep-tool copies that build's tool to an absolute path.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT
log="$work/build.log"

swift() { "$checkout/Scripts/swiftpm.sh" "$@"; }

fail() {
    cat "$log" >&2
    echo "FAILED: $1" >&2
    exit 1
}

build() {
    swift build "$@" >"$log" 2>&1 || fail "swift build $*"
    if grep -q 'warning:' "$log"; then fail "swift build $* gave a warning"; fi
}

expect_output() {
    local actual
    actual=$("$(swift build -c "$1" --show-bin-path)/App" "$work/notes.sqlite")
    [ "$actual" = "$2" ] || fail "the $1 app printed '$actual', not '$2'"
}

# Runs the command plugin, with its results in $results and its messages in $log. SwiftPM itself may crash, as
# swiftpm.sh explains. A crash of the tool makes it exit with 1.
results="$work/results"
package() {
    local status
    for _ in 1 2 3; do
        status=0
        command swift package "$@" >"$results" 2>"$log" </dev/null || status=$?
        [ "$status" -eq 139 ] || break
    done
    return "$status"
}

generated() { grep -q 'Generating models for App' "$log"; }

mkdir "$work/schemagen"
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null -T - -cf - | tar -C "$work/schemagen" -xf -
cd "$work/schemagen"
git init -q
git add -A
git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Release
git -c tag.gpgsign=false tag 1.0.0

# The space in the folder's name is on purpose.
mkdir -p "$work/my app/Sources/App"
cd "$work/my app"
cat >Package.swift <<SWIFT
// swift-tools-version: 6.1
import PackageDescription

let package = Package(
    name: "App",
    platforms: [.macOS(.v14)],
    dependencies: [.package(url: "file://$work/schemagen", from: "1.0.0")],
    targets: [
        .executableTarget(
            name: "App",
            dependencies: [.product(name: "RuntimeSupport", package: "schemagen")],
            plugins: [.plugin(name: "SchemagenPlugin", package: "schemagen")])
    ]
)
SWIFT
schema=Sources/App/Notes.schema.yaml
cat >"$schema" <<'YAML'
schema: Notes
entities:
  Folder:
    relationships:
      notes: { to: [Note], deleteRule: cascade }
  Note:
    relationships:
      folder: Folder?
    attributes:
      title: String
YAML
cat >Sources/App/main.swift <<'SWIFT'
import Foundation
import RuntimeSupport

let context = ModelContext(try ModelContainer(for: NotesSchema.self, at: URL(filePath: CommandLine.arguments[1])))
context.insert(Note(title: "Hello", folder: Folder()))
try context.save()
print(try context.fetch(Folder.all).map(\.notes.count))
SWIFT

echo "A debug build runs, with no warnings"
build
generated || fail "the first build did not run the plugin"
expect_output debug "[1]"

echo "An app on SQLite neither compiles against libpq nor links it"
if [ -n "$(find .build -name 'SchemagenCPostgres*.pcm')" ]; then
    fail "libpq's header was read"
fi
if grep -q 'libpq\.' "$(swift build --show-bin-path)/App"; then fail "the app links libpq"; fi

echo "A build with no edit generates nothing"
# SwiftPM links a plugin's tool once more in the second build, and so runs it. Even that must change no file.
touch "$work/before"
build
[ -z "$(find .build/plugins/outputs -name '*.swift' -newer "$work/before")" ] || fail "the models were written again"
build
if generated; then fail "the plugin ran again"; fi

echo "An edit to the schema regenerates the models, and the store follows"
echo "      stars: { type: Int, default: 3 }" >>"$schema"
echo 'print(try context.fetch(Note.all).map(\.stars))' >>Sources/App/main.swift
build
expect_output debug $'[1, 1]\n[3, 3]'

echo "A new migration file, and an edit to it, run the generator"
package schemagen migration add start --schema "$schema" --from "$work/notes.sqlite" \
    --allow-writing-to-package-directory || fail "migration add"
build
generated || fail "a new migration did not run the plugin"
echo "# Reviewed." >>Sources/App/Migrations/Notes/0001-start.migration.yaml
build
generated || fail "an edited migration did not run the plugin"

echo "A schema that is moved away from its migrations fails the build"
mkdir Sources/App/Models
mv "$schema" Sources/App/Models
if swift build >"$log" 2>&1; then fail "the models were built without their migrations"; fi
grep -q 'no schema reads .*0001-start.migration.yaml' "$log" || fail "the error names no migration"
mv Sources/App/Models/Notes.schema.yaml "$schema"

echo "A schema error fails the build at its line"
cp "$schema" "$work/good.yaml"
echo "      body: Strng" >>"$schema"
if swift build >"$log" 2>&1; then fail "a broken schema built"; fi
grep -qF "$schema:12:13: error: unknown type 'Strng'" "$log" || fail "the error has no position"
cp "$work/good.yaml" "$schema"

echo "A recorded release runs the generator, and then a change that its stores could fail stops the build"
build
package --allow-writing-to-package-directory schemagen-write release 1.0 --schema "$schema" || fail "release"
build
generated || fail "a new release did not run the plugin"
sed 's/stars: { type: Int,/stars: { type: Int, max: 5,/' "$work/good.yaml" >"$schema"
if swift build >"$log" 2>&1; then fail "an undecided change built"; fi
grep -q "a store of release 1.0 would be refused" "$log" || fail "the error names no release"
cp "$work/good.yaml" "$schema"

echo "The command plugin needs no permission to read, and keeps results apart from messages"
package schemagen diagram Sources/App --around Note || fail "diagram"
[ "$(head -n 1 "$results")" = classDiagram ] || fail "the diagram has other output before it"
if (cd Sources && package schemagen diagram App --around Noet); then fail "an unknown entity was drawn"; fi
grep -q "did you mean 'Note'" "$log" || fail "the tool's message is not on standard error"
grep -q 'schemagen exited with status 2' "$log" || fail "the tool's status is not given"
[ ! -s "$results" ] || fail "a message is among the results"

echo "A schema under the wrong name is a warning, and an error once schemagen.yaml says so"
printf 'schema: Notes\nentities:\n  Tag: {}\n' >Sources/App/Tags.yaml
swift build >"$log" 2>&1 || fail "a hidden schema failed the build"
grep -q 'Tags.yaml:1:1: warning: .*hidden-schema-file' "$log" || fail "a hidden schema gave no warning"
printf 'schemas: [Sources/App]\nrules: { hidden-schema-file: error }\n' >schemagen.yaml
if swift build >"$log" 2>&1; then fail "a new schemagen.yaml was not read"; fi
grep -q 'Tags.yaml:1:1: error: .*hidden-schema-file' "$log" || fail "the rule's level was not raised"
printf 'schemas: [Sources/App]\nrules: { hidden-schema-file: off }\n' >schemagen.yaml
build
printf 'schemas: [Sources/App]\nrules: { hidden-schema-file: off, missing-doc: error }\n' >schemagen.yaml
if swift build >"$log" 2>&1; then fail "an edited schemagen.yaml was not read"; fi
grep -q 'error: .*missing-doc' "$log" || fail "the rule was not turned on"

echo "Once the plugin has seen schemagen.yaml, a build with no edit generates nothing, and an edit is still read"
printf 'schemas: [Sources/App]\n' >schemagen.yaml
rm Sources/App/Tags.yaml
build
build
build
if generated; then fail "the plugin ran again"; fi
printf 'rules: { missing-doc: error }\n' >>schemagen.yaml
if swift build >"$log" 2>&1; then fail "an edit to a known schemagen.yaml was not read"; fi
grep -q 'error: .*missing-doc' "$log" || fail "the rule was not turned on"
rm schemagen.yaml
# SwiftPM refuses to run a step that lacks an input, and asks the plugin again only for a change to the manifest or a target.
touch Package.swift

echo "A new release of schemagen regenerates the models of an unchanged schema"
build
sed -i.old 's/Generated by schemagen/Generated by the next schemagen/' \
    "$work/schemagen/Sources/SchemaEmit/Swift/SwiftEmitter.swift"
git -C "$work/schemagen" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qam Next
git -C "$work/schemagen" -c tag.gpgsign=false tag 1.0.1
package update || fail "swift package update"
build
grep -rq 'Generated by the next schemagen' .build/plugins/outputs || fail "the models are those of the old release"

if [ "${1:-}" = --debug-only ]; then exit 0; fi

echo "A release build runs, with no warnings"
build -c release
expect_output release $'[1, 1, 1]\n[3, 3, 3]'

echo "The release tool works when copied away from its build"
# The command plugin's tool shares its modules with the build plugin's, where `--product schemagen` would compile them again.
package -c release schemagen check Sources/App || fail "the command plugin in a release build"
products=$(swift build -c release --show-bin-path)
mkdir "$work/elsewhere"
cp "$products/schemagen-tool" "$work/elsewhere/schemagen" 2>/dev/null || cp "$products/schemagen" "$work/elsewhere"
cd "$work/elsewhere"
rm -rf "$work/my app" "$work/schemagen"
{ ./schemagen init Demo && ./schemagen check . --strict && ./schemagen generate . -o out; } >"$log" 2>&1 ||
    fail "the copied tool"
grep -q 'class Note' out/Schemas.generated.swift || fail "the copied tool wrote no models"
if [ "${1:-}" = --keep-tool ]; then cp schemagen "$2"; fi
