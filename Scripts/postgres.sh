#!/usr/bin/env bash
# A throwaway PostgreSQL server, and a PgBouncer before it. They listen only on sockets in a private folder.
#
# usage: Scripts/postgres.sh run COMMAND...     runs a command with both, and then removes them
#        Scripts/postgres.sh start FOLDER       starts a server there, and prints its connection string
#        Scripts/postgres.sh crash|stop FOLDER  stops it without a checkpoint, or cleanly
#
# `run` sets SCHEMAGEN_POSTGRES and SCHEMAGEN_PGBOUNCER. The server is the newest that is installed, or the one in the
# folder SCHEMAGEN_POSTGRES_BIN. It does not wait for the disk, unless SCHEMAGEN_POSTGRES_FSYNC is "on".
set -euo pipefail

bin=${SCHEMAGEN_POSTGRES_BIN:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)}
[ -x "$bin/initdb" ] || bin=$(dirname "$(command -v initdb || echo .)")
if [ ! -x "$bin/initdb" ]; then
    echo "No PostgreSQL server is installed. Install one, or set SCHEMAGEN_POSTGRES_BIN." >&2
    exit 2
fi

# Neither program runs as root.
unprivileged() {
    if [ "$(id -u)" -eq 0 ]; then
        (cd / && setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@")
    else
        "$@"
    fi
}

start() {
    mkdir -p "$1"
    chmod 700 "$1"
    [ "$(id -u)" -ne 0 ] || chown nobody "$1"
    if [ ! -d "$1/data" ]; then
        unprivileged "$bin/initdb" --no-sync -D "$1/data" -U admin -A trust -E UTF8 --locale=C >/dev/null
        cat >>"$1/data/postgresql.conf" <<END
listen_addresses = ''
unix_socket_directories = '$1'
fsync = ${SCHEMAGEN_POSTGRES_FSYNC:-off}
max_connections = 400
max_locks_per_transaction = 512
END
        # The tests use a role with no special rights, in a database whose order of text is not that of the bytes.
        unprivileged "$bin/postgres" --single -D "$1/data" postgres >/dev/null 2>>"$1/setup.log" <<END
CREATE ROLE app LOGIN CREATEDB
CREATE DATABASE app OWNER app TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'
END
    fi
    unprivileged "$bin/pg_ctl" -D "$1/data" -l "$1/log" -w start >/dev/null </dev/null
    echo "postgres://app@/app?host=$1"
}

stop() { unprivileged "$bin/pg_ctl" -D "$1/data" -m "$2" -w stop >/dev/null; }

pool() {
    local program
    program=$(PATH="$PATH:/usr/sbin" command -v pgbouncer) || return 0
    echo '"app" ""' >"$1/users"
    cat >"$1/pgbouncer.ini" <<END
[databases]
* = host=$1
[pgbouncer]
unix_socket_dir = $1
listen_port = 6432
auth_type = trust
auth_file = $1/users
pool_mode = transaction
max_client_conn = 400
pidfile = $1/pgbouncer.pid
logfile = $1/pgbouncer.log
END
    unprivileged "$program" -d -q "$1/pgbouncer.ini"
    echo "postgres://app@/app?host=$1&port=6432"
}

case "${1:-}" in
start) start "$2" ;;
stop) stop "$2" fast ;;
crash) stop "$2" immediate ;;
run)
    shift
    # The path of a socket has to be short.
    folder=$(mktemp -d /tmp/schemagen-postgres.XXXXXX)
    trap '[ ! -f "$folder/pgbouncer.pid" ] || kill "$(cat "$folder/pgbouncer.pid")"; stop "$folder" immediate || true; rm -rf "$folder"' EXIT
    SCHEMAGEN_POSTGRES=$(start "$folder")
    SCHEMAGEN_PGBOUNCER=$(pool "$folder")
    export SCHEMAGEN_POSTGRES SCHEMAGEN_PGBOUNCER
    "$@"
    ;;
*)
    echo "usage: $0 run COMMAND... | start FOLDER | crash FOLDER | stop FOLDER" >&2
    exit 2
    ;;
esac
