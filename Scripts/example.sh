#!/usr/bin/env bash
# Installs what is missing and runs the example app: with the given arguments, or else its demonstration.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/Scripts/install-dependencies.sh"
exec swift run --package-path "$root/Examples/Reading" reading "${@:-demo}"
