#!/usr/bin/env bash
# Runs `swift build` or `swift test`, and runs it again if SwiftPM itself dies of a segmentation fault. On Linux it does so
# now and then, in libdispatch: https://github.com/swiftlang/swift/issues/87033
#
# A crash in a compiler, a plugin or a test makes SwiftPM exit with 1, so none of those is tried again. `swift run` is
# refused because it exits as its program does.
set -u

case "${1:-}" in
build | test) ;;
*)
    echo "usage: $0 build|test [arguments]" >&2
    exit 2
    ;;
esac

for _ in 1 2; do
    swift "$@"
    status=$?
    [ "$status" -eq 139 ] || exit "$status"
    echo "SwiftPM crashed. Running 'swift $*' again." >&2
done
exec swift "$@"
