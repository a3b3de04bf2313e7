#!/usr/bin/env bash
# Installs what is missing and runs all tests, with a throwaway PostgreSQL server. Arguments go to `swift test`.
set -euo pipefail
cd "$(dirname "$0")/.."
Scripts/install-dependencies.sh git python3 libpq-dev postgresql pgbouncer

# Homebrew keeps libpq where the compiler does not look.
if [ "$(uname)" = Darwin ]; then
    libpq=$(brew --prefix libpq)
    set -- -Xcc "-I$libpq/include" -Xlinker "-L$libpq/lib" "$@"
    export CPATH="$libpq/include" SCHEMAGEN_POSTGRES_BIN="${SCHEMAGEN_POSTGRES_BIN:-$(brew --prefix postgresql@18)/bin}"
fi
exec Scripts/postgres.sh run Scripts/swiftpm.sh test "$@"
