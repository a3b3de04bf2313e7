#!/usr/bin/env bash
# Takes Examples/Stockroom from one process on SQLite to two on PostgreSQL, which together must not sell more than there is.
#
# usage: Scripts/postgres.sh run Scripts/test-server-example.sh PRODUCTS
# PRODUCTS is a folder that has the programs stockroom and schemagen-postgres.
set -euo pipefail
products=$(realpath "$1")
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT
cd "$work"

# start NAME. The server's address is then in the file of that name.
start() {
    "$products/stockroom" 0 >"$1.log" &
    for _ in $(seq 600); do
        if grep -o 'http.*' "$1.log" >"$1"; then return; fi
        sleep 0.1
    done
    cat "$1.log" >&2
    return 1
}
sell() { curl -s --noproxy '*' -X POST "$(cat "$1")/products/kettle/sales"; }

start alone
[ "$(sell alone)" = sold ]
kill %%

export DATABASE_URL=$SCHEMAGEN_POSTGRES
"$products/schemagen-postgres" copy stockroom.sqlite env:DATABASE_URL
start first
start second
buyers=()
for number in $(seq 10); do
    for server in first second; do
        sell "$server" >"$server.$number.answer" &
        buyers+=($!)
    done
done
wait "${buyers[@]}"
answers=$(cat ./*.answer | sort | uniq -c | xargs)
listing=$(curl -s --noproxy '*' "$(cat second)/products")
printf '%s\n%s\n' "$answers" "$listing"
[ "$answers" = '9 sold 11 sold out' ]
[ "$listing" = $'kettle: 0 left, 10 sold\nteapot: 3 left, 0 sold' ]
