#!/usr/bin/env bash
# Installs what is missing and runs all tests. Arguments go to `swift test`.
set -euo pipefail
cd "$(dirname "$0")/.."
Scripts/install-dependencies.sh git python3
exec Scripts/swiftpm.sh test "$@"
