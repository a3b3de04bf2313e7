#!/usr/bin/env bash
# Type-checks every module, the plugins and generated code as Apple platforms see them, as far as Linux can show it:
# there FoundationEssentials cannot be imported, so all of Foundation is. Build the tool first.
# SwiftUI is the stand-in in Tests/SwiftUIStandIn.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R Sources "$work/"
grep -rlF 'canImport(FoundationEssentials)' "$work/Sources" |
    xargs sed -i 's/canImport(FoundationEssentials)/canImport(NoSuchModule)/'

# check MODULE FOLDER [FLAG...]. Function bodies are checked too, which emitting a module would skip by default.
check() {
    local files
    echo "$1"
    mapfile -t files < <(find "$2" -name '*.swift')
    swiftc -emit-module -whole-module-optimization -no-emit-module-separately-wmo -swift-version 6 -warnings-as-errors \
        -package-name schemagen -module-name "$1" -o "$work/$1.swiftmodule" \
        -I "$work" -I Sources/SchemagenCSQLite -I Sources/SchemagenCYaml -I Sources/SchemagenCZlib \
        -I Sources/SchemagenCPostgres "${@:3}" "${files[@]}"
}

# With this built, canImport(SwiftUI) is true.
check SwiftUI Tests/SwiftUIStandIn

# Each module comes after those that it imports.
order=$(for folder in Sources/*; do
    echo "${folder##*/} ${folder##*/}"
    { grep -rhoE 'import (Schema\w+|\w+Support)$' "$folder" || true; } | sed "s/import \(.*\)/\1 ${folder##*/}/"
done | tsort)
for module in $order; do
    if [ -z "$(find "Sources/$module" -name module.modulemap)" ]; then check "${module//-/_}" "$work/Sources/$module"; fi
done

plugins=$(dirname "$(realpath "$(command -v swiftc)")")/../lib/swift/pm/PluginAPI
for plugin in SchemagenPlugin SchemagenCommand; do
    check "$plugin" "Plugins/$plugin" -parse-as-library -package-description-version 6.1.0 -I "$plugins"
done

# The tests' schemas have every type, and the example is an app as people write one.
for folder in Tests/LabModels Tests/LibraryModels Examples/Reading/Sources/reading; do
    module="Generated${folder##*/}"
    cp -RL "$folder" "$work/$module"
    .build/debug/schemagen generate "$work/$module" -o "$work/$module"
    check "$module" "$work/$module"
done

# check_app FOLDER. Under another package name, it sees only the public API.
check_app() {
    .build/debug/schemagen generate "$1" -o "$1"
    check "${1##*/}" "$1" -parse-as-library -package-name app
}

cp -R Examples/Shelf/Sources/Shelf "$work/Shelf"
check_app "$work/Shelf"

# The guide's blocks make one app, with the example's schema. #Preview is a macro, so a function stands in for it.
mkdir "$work/Guide"
cp Examples/Shelf/Sources/Shelf/Shelf.schema.yaml "$work/Guide"
awk '/^```swift$/ { printf "#sourceLocation(file: \"%s\", line: %d)\n", FILENAME, NR + 1; inside = found = 1; next }
    /^```$/ { inside = 0 }
    inside { sub(/^#Preview/, "@MainActor @ViewBuilder func preview" NR "() -> some View"); print }
    END { exit !found }' docs/guides/swiftui.md >"$work/Guide/Guide.swift"
check_app "$work/Guide"
