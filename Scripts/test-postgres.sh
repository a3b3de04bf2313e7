#!/usr/bin/env bash
# Runs the tests of the PostgreSQL store on another release of the server, from conda-forge. With them run the suites on
# queries, text and delete rules, which Scripts/test.sh runs on SQLite. Linux only.
#
# usage: Scripts/test-postgres.sh [--skip-build] [MAJOR_VERSION]
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" = --skip-build ]; then
    shift
else
    Scripts/install-dependencies.sh git libpq-dev pgbouncer
    Scripts/swiftpm.sh build --build-tests
fi
SCHEMAGEN_POSTGRES_BIN=$(Scripts/conda-prefix.sh "postgresql=${1:-18}")/bin
export SCHEMAGEN_POSTGRES_BIN
"$SCHEMAGEN_POSTGRES_BIN/postgres" --version

own='ServerValue|ServerWriter|ServerMigration|RoundTrip|LostConnection|Secret|RollingDeploy'
shared='Query|StructuredQuery|Report|TextQuery|Ignoring|DeleteRule|Position'
SCHEMAGEN_STORE=postgres Scripts/postgres.sh run .build/debug/schemagenPackageTests.xctest \
    --testing-library swift-testing --quiet --filter "Tests\\.($own|$shared)Tests/|theSameAnswersComeFromPostgres"
