#!/usr/bin/env bash
# Runs the tests of the runtime, the migrator and the importer on other releases of SQLite, from conda-forge. Linux only.
#
# usage: Scripts/test-sqlite.sh [--skip-build] [RELEASE...]
#
# A release is a version or "newest". With none, it takes the oldest that is supported, those of iOS 17.0, iOS 18,
# Ubuntu 24.04 and iOS 26, and the newest.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" = --skip-build ]; then
    shift
else
    Scripts/install-dependencies.sh git libpq-dev
    Scripts/swiftpm.sh build --build-tests
fi
[ $# -gt 0 ] || set -- 3.37.0 3.39.4 3.43.2 3.45.1 3.51.0 newest

failed=()
for release in "$@"; do
    case "$release" in
    newest) package=libsqlite ;;
    # Until 3.39.2 the library was part of the shell's package.
    3.3[0-8].* | 3.39.[01]) package="sqlite=$release" ;;
    *) package="libsqlite=$release" ;;
    esac
    # The gate's own logic hardly depends on SQLite, so only the oldest runs all its tests.
    skipped='Tests\.(Condition|EditedMigration|FirstFormat|MigrationTest|MinVersion|PerStoreSQL|PostgresLimit|PullRequest|ReleaseRecord|Review|SkippedRelease)Tests/'
    [ "$release" != 3.37.0 ] || skipped='^$'
    # The oldest and the newest get all the random queries, and those between them fewer.
    case "$release" in
    3.37.0 | newest) seeds='' ;;
    *) seeds=4 ;;
    esac
    prefix=$(Scripts/conda-prefix.sh "$package")
    version=$(sed -n 's/^#define SQLITE_VERSION  *"\(.*\)"/\1/p' "$prefix/include/sqlite3.h")
    printf '\n== SQLite %s\n' "$version"
    # The tests are started directly, because SwiftPM would load that SQLite itself. One of them checks the version.
    LD_LIBRARY_PATH="$prefix/lib" SCHEMAGEN_SQLITE="$version" SCHEMAGEN_QUERY_SEEDS="${SCHEMAGEN_QUERY_SEEDS:-$seeds}" \
        .build/debug/schemagenPackageTests.xctest \
        --testing-library swift-testing --quiet --filter '^(Runtime|Migration|Release|Import)Tests\.' --skip "$skipped" ||
        failed+=("$version")
done
if [ ${#failed[@]} -gt 0 ]; then
    echo "FAILED on SQLite ${failed[*]}" >&2
    exit 1
fi
