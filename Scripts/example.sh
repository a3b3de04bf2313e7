#!/usr/bin/env bash
# Installs what is missing and runs the example app: with the given arguments, or else its demonstration.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/Scripts/install-dependencies.sh"
"$root/Scripts/swiftpm.sh" build --package-path "$root/Examples/Reading" --product reading >&2
exec "$root/Examples/Reading/.build/debug/reading" "${@:-demo}"
